"""The listings of `benchmarks.listings`, by Pillow, with OpenCV for the flood fill that Pillow does slowly.

Each product is cut out once for its three sizes, and what does not change between rows is made once a process.
"""

import csv
import io
import os
import sys
from functools import cache, lru_cache
from multiprocessing import Pool
from pathlib import Path
from urllib.request import urlopen

import cv2
import numpy as np
import zxingcpp
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

TABLE, OUT, SUFFIX = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
QUICKEST = {".png": {"compress_level": 1}, ".jpg": {"quality": 85}}[SUFFIX]
ART, PAPER, INK = TABLE.with_name("art"), "#fbf8f3", "#22263a"
cv2.setNumThreads(1)


@cache
def font(size, weight):
    loaded = ImageFont.truetype(ART / "font.ttf", size, layout_engine=ImageFont.Layout.RAQM)
    loaded.set_variation_by_axes([14, weight])
    return loaded


@cache
def picture(name, height):
    return ImageOps.contain(Image.open(ART / f"{name}.png"), (9999, height))


@lru_cache(10_000)
def advance(word, size, weight):
    return size * 1.25 if word > "\u2600" else font(size, weight).getlength(word)


@lru_cache(256)
def rounded(width, height, radius):
    mask = Image.new("L", (3 * width, 3 * height))
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, 3 * width - 1, 3 * height - 1), 3 * radius, 255)
    return mask.reduce(3)


@cache
def backdrop(size, width, height):
    y, x = np.ogrid[:height, :width]
    ramp = Image.fromarray(np.uint8((0.342 * x + 0.94 * y) * 255 / (0.342 * width + 0.94 * height)))
    image = Image.new("RGB", size, PAPER)
    image.paste(ImageOps.colorize(ramp, "#ffe2b8", "#f5a98c"), (48, 48), rounded(width, height, 32))
    return image


@cache
def ribbon(text):
    band = Image.new("RGBA", (320, 47), "#c8283c")
    ImageDraw.Draw(band).text((160, 33), text, "white", font(26, 800), "ms")
    turned = band.convert("RGBa").rotate(-45, Image.Resampling.BICUBIC, True).convert("RGBA")
    return turned.crop((0, turned.height // 2 - 70, turned.width // 2 + 76, turned.height))


def cut_out(photo):
    """Clears what is near the border's colour and connects to it, and takes that colour out of the soft edge."""
    pixels = np.asarray(photo)
    ground = np.median(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]), 0)
    outside = cv2.inRange(pixels, ground - 24, ground + 24)
    cv2.floodFill(outside, None, (0, 0), 1)
    solid = cv2.compare(outside, 1, cv2.CMP_NE)
    x, y, width, height = cv2.boundingRect(solid)
    box = np.s_[max(y - 2, 0) : y + height + 2, max(x - 2, 0) : x + width + 2]
    cut = np.dstack([pixels[box], cv2.blur(cv2.erode(solid[box], None), (3, 3))])
    edge = np.nonzero((cut[..., 3] > 0) & (cut[..., 3] < 255))
    share = 0.5 + cut[edge][:, 3:] / 510
    cut[(*edge, slice(3))] = (ground + (cut[edge][:, :3] - ground) / share).clip(0, 255)
    return Image.fromarray(cut).convert("RGBa")


def wrapped(title, width):
    """The size, and lines of (x, word, weight)."""
    for size in range(62, 15, -1):
        lines, x = [[]], 0
        for word in title.split():
            word, weight = word.strip("*"), 700 if word.startswith("**") else 400
            if lines[-1] and x + advance(word, size, weight) > width:
                lines, x = [*lines, []], 0
            lines[-1].append((x, word, weight))
            x += advance(word, size, weight) + advance(" ", size, 400)
        if len(lines[:3]) * size * 1.12 <= 200:
            break
    return size, lines[:3]


def stage(size, width, height, product, row):
    image = backdrop(size, width, height).copy()
    fitted = ImageOps.contain(product, (round(width * 0.76), round(height * 0.73))).convert("RGBA")
    x, y = 48 + (width - fitted.width) // 2, 48 + round(height * 0.535 - fitted.height / 2)
    shadow = ImageOps.expand(fitted.getchannel("A").point(lambda level: level // 3), 40)
    image.paste("#5a200a", (x - 40, y - 26), shadow.filter(ImageFilter.GaussianBlur(14)))
    image.paste(fitted, (x, y), fitted)
    if row["ribbon"]:
        band = ribbon(row["ribbon"])
        image.paste(band, (48 + width - band.width, 48), band)
    image.paste(logo := picture("logo", 44), (76, 72), logo)
    return image


def listing(size, row, product, code):
    across, down = size[0] - 96, size[1] - 96
    left, width = (540, 612) if across >= 1080 else (48, across)
    letters, lines = wrapped(row["title"], width)
    needed = len(lines) * letters * 1.12 + 174
    height = down if left > 48 else round((1.55 * down - 40 - needed) / 2)
    image = stage(size, 452 if left > 48 else across, height, product, row)

    top = 48 if left > 48 else 88 + height
    spare, pen = (48 + down - top - needed) / 3, ImageDraw.Draw(image)
    for number, line in enumerate(lines):
        baseline = round(top + spare + letters * (0.924 + 1.12 * number))
        for x, word, weight in line:
            if word > "\u2600":
                emoji = picture(f"{ord(word):x}", round(letters * 1.2))
                image.paste(emoji, (round(left + x), baseline - round(letters * 0.96)), emoji)
            else:
                pen.text((left + x, baseline), word, INK, font(letters, weight), "ls")
    middle, badge = round(48 + down - spare - 75), round(advance(row["price"], 52, 800)) + 60
    image.paste(INK, (left, middle - 45), rounded(badge, 90, 45))
    pen.text((left + 30, middle + 19), row["price"], "white", font(52, 800), "ls")
    if was := row["was"]:
        pen.text((x := left + badge + 20, middle + 13), was, "#7b7f91", font(36, 400), "ls")
        pen.line((x, middle + 2, x + advance(was, 36, 400), middle + 2), "#7b7f91", 2)
    image.paste(INK, (left + width - 75 - code.width // 2, middle - code.height // 2), code)
    return image


def listings(row):
    with urlopen(row["product"]) as reply:
        product = cut_out(Image.open(io.BytesIO(reply.read())))
    code = zxingcpp.create_barcode(row["link"], zxingcpp.BarcodeFormat.QRCode, ec_level="M")
    code = Image.fromarray(~np.asarray(code.to_image(scale=4, add_quiet_zones=False)))
    for size in (1080, 1080), (1080, 1920), (1200, 630):
        listing(size, row, product, code).save(OUT / f"{row['file']}-{size[0]}x{size[1]}{SUFFIX}", **QUICKEST)


if __name__ == "__main__":
    OUT.mkdir(parents=True)
    with TABLE.open(encoding="utf-8") as table, Pool(len(os.sched_getaffinity(0))) as pool:
        pool.map(listings, csv.DictReader(table), 2)
