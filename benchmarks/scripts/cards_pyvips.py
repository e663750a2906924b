"""The cards of `benchmarks.cards`, by pyvips. What does not change between cards is made once a process."""

import csv
import html
import os
import sys
from functools import cache, lru_cache
from multiprocessing import get_context
from pathlib import Path

os.environ["VIPS_CONCURRENCY"] = "1"  # A process for each core is quicker than libvips' own threads.

import pyvips

TABLE, OUT, SUFFIX = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
QUICKEST = {".png": {"compression": 1, "filter": "up"}, ".jpg": {"Q": 85}}[SUFFIX]


@lru_cache(64)
def backdrop(name):
    photo = pyvips.Image.thumbnail(str(TABLE.with_name(name)), 1200, height=630, crop="centre")
    return (photo * (1 - pyvips.Image.xyz(1200, 630)[1] * (0.8 / 630))).cast("uchar").copy_memory()


@lru_cache(64)
def avatar(name):
    return pyvips.Image.thumbnail(str(TABLE.with_name(name)), 96).copy_memory()


@cache
def disc():
    return pyvips.Image.black(384, 384).draw_circle(255, 192, 192, 192, fill=True).shrink(4, 4).copy_memory()


def lettering(text, font, **options):
    return pyvips.Image.text(
        html.escape(text), font=font, fontfile=str(TABLE.with_name("font.ttf")), **options
    )


def painted(image, paint, mask, x, y):
    return image.insert(mask.ifthenelse(paint, image.crop(x, y, mask.width, mask.height), blend=True), x, y)


def card(row):
    image = painted(backdrop(row["photo.image"]), avatar(row["avatar.image"]), disc(), 80, 470)
    title = lettering(row["title.text"], "Inter Variable Bold 70px @opsz=14", width=1040)
    image = painted(image, 255, title, 80 + title.xoffset, 119 + title.yoffset)
    byline = lettering(row["byline.text"], "Inter Variable 30px @opsz=14")
    image = painted(image, 255, byline, 200 + byline.xoffset, 499 + byline.yoffset)
    image.write_to_file(str(OUT / (row["file"] + SUFFIX)), **QUICKEST)


if __name__ == "__main__":
    OUT.mkdir(parents=True)
    with (
        TABLE.open(encoding="utf-8") as table,
        get_context("spawn").Pool(len(os.sched_getaffinity(0))) as pool,
    ):
        pool.map(card, csv.DictReader(table), 10)
