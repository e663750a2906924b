"""The cards of `benchmarks.cards`, by Pillow. What does not change between cards is made once a process."""

import csv
import os
import sys
from functools import cache, lru_cache
from multiprocessing import Pool
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont, ImageOps

TABLE, OUT, SUFFIX = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
QUICKEST = {".png": {"compress_level": 1}, ".jpg": {"quality": 85}}[SUFFIX]
SHADE = Image.linear_gradient("L").resize((1200, 630)).point(lambda level: level * 0.8)
DISC = Image.new("L", (384, 384))
ImageDraw.Draw(DISC).ellipse((0, 0, 383, 383), 255)
DISC = DISC.reduce(4)


@cache
def font(size, weight):
    loaded = ImageFont.truetype(TABLE.with_name("font.ttf"), size, layout_engine=ImageFont.Layout.RAQM)
    loaded.set_variation_by_axes([14, weight])
    return loaded


@lru_cache(64)
def backdrop(name):
    photo = ImageOps.fit(Image.open(TABLE.with_name(name)), (1200, 630))
    photo.paste("black", mask=SHADE)
    return photo


@lru_cache(64)
def avatar(name):
    return Image.open(TABLE.with_name(name)).resize((96, 96))


@lru_cache(10_000)
def advance(word):
    return font(70, 700).getlength(word)


def wrapped(text, width):
    lines, used = [[]], 0
    for word in text.split():
        if lines[-1] and used + advance(word) > width:
            lines.append([])
            used = 0
        lines[-1].append(word)
        used += advance(word) + advance(" ")
    return map(" ".join, lines)


def drawn(row):
    image = backdrop(row["photo.image"]).copy()
    image.paste(avatar(row["avatar.image"]), (80, 470), DISC)
    pen = ImageDraw.Draw(image)
    for n, line in enumerate(wrapped(row["title.text"], 1040)):
        pen.text((80, 187 + 84 * n), line, "white", font(70, 700), "ls")
    pen.text((200, 529), row["byline.text"], "white", font(30, 400), "ls")
    return image


def card(row):
    drawn(row).save(OUT / (row["file"] + SUFFIX), **QUICKEST)


if __name__ == "__main__":
    OUT.mkdir(parents=True)
    with TABLE.open(encoding="utf-8") as table, Pool(len(os.sched_getaffinity(0))) as pool:
        pool.map(card, csv.DictReader(table), 10)
