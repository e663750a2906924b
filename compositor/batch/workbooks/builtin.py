"""The number formats that an .xlsx file names only by their ids (ECMA-376, 18.8.30), as Excel shows them."""

from compositor.batch.workbooks.locales import Locale
from compositor.errors import InvalidInput

_EVERYWHERE = {
    0: "General", 1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?",
    13: "# ??/??", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm",
    21: "h:mm:ss", 31: "yyyy年m月d日", 37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)", 39: "#,##0.00;(#,##0.00)",
    40: "#,##0.00;(#,##0.00)", 41: "#,##0;(#,##0);-", 43: "#,##0.00;(#,##0.00);-", 45: "mm:ss", 46: "[h]:mm:ss",
    47: "mm:ss.0", 48: "##0.0E+0", 49: "@",
}  # fmt: skip
# By country. Years that count from an era, as in Japan and Taiwan, are left out.
_LOCAL = {
    "US": {
        "$#,##0;($#,##0)": (5, 6),
        "$#,##0.00;($#,##0.00)": (7, 8),
        "$#,##0;$(#,##0);$-": (42,),
        "$#,##0.00;$(#,##0.00);$-": (44,),
    },
    "CN": {
        "yyyy年m月": (27, 36, 50, 52, 57),
        "m月d日": (28, 29, 51, 53, 54, 58),
        "m-d-yy": (30,),
        "h时mm分": (32,),
        "h时mm分ss秒": (33,),
        "上午/下午h时mm分": (34, 55),
        "上午/下午h时mm分ss秒": (35, 56),
    },
    "TW": {
        "m/d/yy": (30,),
        "hh時mm分": (32,),
        "hh時mm分ss秒": (33,),
        "上午/下午hh時mm分": (34, 52, 55),
        "上午/下午hh時mm分ss秒": (35, 53, 56),
    },
    "JP": {
        "m/d/yy": (30,),
        "h時mm分": (32,),
        "h時mm分ss秒": (33,),
        "yyyy年m月": (34, 52, 55),
        "m月d日": (35, 53, 56),
    },
    "KR": {
        "yyyy年 mm月 dd日": (27, 36, 50, 57),
        "mm-dd": (28, 29, 51, 54, 58),
        "mm-dd-yy": (30,),
        "yyyy년 mm월 dd일": (31,),
        "h시 mm분": (32,),
        "h시 mm분 ss초": (33,),
        "yyyy-mm-dd": (34, 35, 52, 53, 55, 56),
    },
}


def builtin_code(number: int, locale: Locale) -> str:
    for code, numbers in _LOCAL.get(locale.country, {}).items():
        if number in numbers:
            return code
    if number in (14, 22):
        return locale.short_date + " h:mm" * (number == 22)
    if number not in _EVERYWHERE:
        raise InvalidInput(
            f"its number format, Excel's no. {number}, is not known for the locale {locale.tag}: "
            "give the author's with --locale, such as zh-CN, or give the cell a custom format"
        )
    return _EVERYWHERE[number]
