"""Small font files, each cut for one style of the document's text.

resvg finds fonts only by the names inside them, and can neither slant one, embolden it, nor switch its features.
"""

import io
from typing import Any, NamedTuple

import uharfbuzz as hb
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont, newTable
from fontTools.ttLib.tables import otTables
from fontTools.ttLib.tables._c_m_a_p import CmapSubtable

from compositor.text.fonts.faces import has_cluster

# What Skia does for a browser, where a family has no such face.
_SLANT, _EMBOLDEN = 0.25, 1 / 28


class Instance(NamedTuple):
    face: hb.Face
    axes: tuple[tuple[str, float], ...]
    features: tuple[tuple[str, bool], ...]
    slanted: bool
    emboldened: bool
    baselines_of: hb.Face | None = None
    """A browser aligns all of a text by its first font."""


def font_file(instance: Instance, family: str, characters: set[str]) -> bytes:
    plan = hb.SubsetInput()
    plan.unicode_set.update(hb.Set(map(ord, characters)))
    plan.layout_feature_tag_set.update(hb.Set(_number(tag) for tag, is_on in instance.features if is_on))
    for tag, is_on in instance.features:
        if not is_on:
            plan.layout_feature_tag_set.discard(_number(tag))
    plan.pin_all_axes_to_default(instance.face)
    for tag, value in instance.axes:
        plan.pin_axis_location(instance.face, tag, value)
    subset = plan.subset(instance.face)
    font = TTFont(io.BytesIO(subset.blob.data), recalcTimestamp=False)
    _claim(font, hb.Font(subset), characters)
    font["name"].names = []
    for name_id in (1, 4, 6):
        font["name"].setName(family, name_id, 3, 1, 0x409)
    if "post" in font:  # A browser does not ask the font.
        font["post"].underlineThickness, font["post"].underlinePosition = subset.upem // 10, -subset.upem // 8
    if instance.baselines_of and "OS/2" in font:
        first, metrics = hb.Font(instance.baselines_of), font["OS/2"]
        first.scale = subset.upem, subset.upem
        ascent, descent, _ = first.get_font_extents("ltr")
        font["hhea"].ascent = metrics.sTypoAscender = ascent
        font["hhea"].descent = metrics.sTypoDescender = descent
        metrics.sxHeight = first.get_metric_position_with_fallback(hb.OTMetricsTag.X_HEIGHT)
    if "GSUB" in font:
        _require(font["GSUB"].table, {tag for tag, is_on in instance.features if is_on})
    if (instance.slanted or instance.emboldened) and not {"COLR", "CBDT", "sbix"} & set(font.keys()):
        _redraw(font, subset, instance)
    font.save(file := io.BytesIO())
    return file.getvalue()


def _claim(font: TTFont, shaper: hb.Font, characters: set[str]) -> None:
    """resvg swaps a span's font if it lacks a character of the text around it, so each gets a dummy glyph."""
    table = CmapSubtable.newSubtable(12)
    table.platformID, table.platEncID, table.language = 3, 10, 0
    claimed = [ord(each) for each in characters if not has_cluster(shaper, each)]
    table.cmap = dict.fromkeys(claimed, "glyph65534") | (font.getBestCmap() or {})
    font["cmap"].tables = [table, *(each for each in font["cmap"].tables if each.format == 14)]


def _number(tag: str) -> int:
    return int.from_bytes(tag.encode())


def _require(table: Any, tags: set[str]) -> None:
    """A shaper always applies a language's one required feature."""
    records = table.FeatureList.FeatureRecord if table.FeatureList else []
    if not (
        lookups := {at for each in records if each.FeatureTag in tags for at in each.Feature.LookupListIndex}
    ):
        return
    records.append(record := otTables.FeatureRecord())
    record.FeatureTag, record.Feature = "zzzz", otTables.Feature()
    record.Feature.FeatureParams, record.Feature.LookupListIndex = None, sorted(lookups)
    for script in (each.Script for each in table.ScriptList.ScriptRecord):
        for language in filter(
            None, [script.DefaultLangSys, *(each.LangSys for each in script.LangSysRecord)]
        ):
            language.ReqFeatureIndex = len(records) - 1


def _redraw(font: TTFont, face: hb.Face, instance: Instance) -> None:
    shaper = hb.Font(face)
    shaper.synthetic_slant = _SLANT * instance.slanted
    shaper.synthetic_bold = (_EMBOLDEN * instance.emboldened,) * 2 + (True,)
    glyphs = newTable("glyf")
    glyphs.glyphs, glyphs.glyphOrder = {}, font.getGlyphOrder()
    for index, name in enumerate(glyphs.glyphOrder):
        shaper.draw_glyph_with_pen(index, Cu2QuPen(pen := TTGlyphPen(None), max_err=1))
        glyph = glyphs.glyphs[name] = pen.glyph()
        glyph.recalcBounds(glyphs)
        font["hmtx"][name] = font["hmtx"][name][0], glyph.xMin
    font["maxp"].tableVersion, font.sfntVersion = 0x10000, "\0\1\0\0"
    for limit in (
        "Zones",
        "TwilightPoints",
        "Storage",
        "FunctionDefs",
        "InstructionDefs",
        "StackElements",
        "SizeOfInstructions",
    ):
        setattr(font["maxp"], f"max{limit}", 0)
    for tag in {"CFF ", "CFF2"} & set(font.keys()):
        del font[tag]
    font["glyf"], font["loca"] = glyphs, newTable("loca")
