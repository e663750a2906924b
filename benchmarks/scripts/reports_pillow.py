"""The reports of `benchmarks.reports`, by Pillow. What does not change between them is made once a process."""

import csv
import os
import sys
from functools import cache, lru_cache
from multiprocessing import Pool
from pathlib import Path

from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

TABLE, OUT, SUFFIX = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
QUICKEST = {".png": {"compress_level": 1}, ".jpg": {"quality": 85}}[SUFFIX]
SIZE, INK = (1080, 1350), "#1c2333"
TOPS = range(420, 1000, 84)


@cache
def font(size, weight):
    loaded = ImageFont.truetype(TABLE.with_name("font.ttf"), size, layout_engine=ImageFont.Layout.RAQM)
    loaded.set_variation_by_axes([14, weight])
    return loaded


@cache
def blank():
    image = ImageOps.colorize(Image.linear_gradient("L").resize(SIZE), "#dfe7fb", "#f6e3ee")
    shadow = Image.new("L", SIZE)
    ImageDraw.Draw(shadow).rounded_rectangle((60, 72, 1019, 1301), 32, 0x44)
    image.paste("black", mask=shadow.filter(ImageFilter.GaussianBlur(16)))
    pen = ImageDraw.Draw(image)
    pen.rounded_rectangle((60, 60, 1019, 1289), 32, "white")
    for top, day in zip(TOPS, ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"), strict=True):
        pen.text((120, top + 35), day, INK, font(30, 400), "ls")
        pen.rounded_rectangle((220, top, 819, top + 47), 12, "#e8ebf2")
    return image


@cache
def medal(name):
    return Image.open(TABLE.with_name(name)).convert("RGBA")


@lru_cache(10_000)
def advance(word):
    return font(30, 400).getlength(word)


def wrapped(text, width):
    lines, used = [[]], 0
    for word in text.split():
        if lines[-1] and used + advance(word) > width:
            lines.append([])
            used = 0
        lines[-1].append(word)
        used += advance(word) + advance(" ")
    return map(" ".join, lines)


def report(row):
    image = blank().copy()
    pen = ImageDraw.Draw(image)
    pen.rounded_rectangle((90, 90, 989, 349), 24, row["band.fill"])
    pen.text((130, 198), row["name.text"], "white", font(60, 700), "ls")
    pen.text((130, 279), row["total.text"], "white", font(40, 400), "ls")
    turned = medal(row["medal.image"]).rotate(-float(row["medal.rotation"]), Image.Resampling.BILINEAR)
    image.paste(turned, (760, 120), turned)
    for at, top in enumerate(TOPS):
        pen.rounded_rectangle(
            (220, top, 219 + int(row[f"bar{at}.width"]), top + 47), 12, row[f"bar{at}.fill"]
        )
        pen.text((840, top + 35), row[f"steps{at}.text"], INK, font(30, 700), "ls")
    for n, line in enumerate(wrapped(row["note.text"], 840)):
        pen.text((120, 1079 + 36 * n), line, INK, font(30, 400), "ls")
    image.save(OUT / (row["file"] + SUFFIX), **QUICKEST)


if __name__ == "__main__":
    OUT.mkdir(parents=True)
    with TABLE.open(encoding="utf-8") as table, Pool(len(os.sched_getaffinity(0))) as pool:
        pool.map(report, csv.DictReader(table), 10)
