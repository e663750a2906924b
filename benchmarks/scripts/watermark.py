"""Puts a logo on every frame of a GIF: `watermark.py pillow|pyvips IN LOGO OUT`."""

import sys

PLACE, OPACITY = (24, 24), 0.6


def with_pillow(source: str, logo_path: str, out: str) -> None:
    from PIL import Image, ImageSequence

    logo, frames, lengths = Image.open(logo_path).convert("RGBA"), [], []
    logo.putalpha(logo.getchannel("A").point(lambda alpha: round(alpha * OPACITY)))
    for frame in ImageSequence.Iterator(Image.open(source)):
        lengths.append(frame.info["duration"])
        frames.append(frame.convert("RGBA"))
        frames[-1].alpha_composite(logo, PLACE)
    frames[0].save(out, save_all=True, append_images=frames[1:], duration=lengths, loop=0)


def with_pyvips(source: str, logo_path: str, out: str) -> None:
    import pyvips

    film = pyvips.Image.new_from_file(source, n=-1, access="sequential")
    logo = (pyvips.Image.new_from_file(logo_path) * [1, 1, 1, OPACITY]).cast("uchar")
    page = logo.embed(*PLACE, film.width, film.get_page_height()).copy_memory()
    film.composite(page.replicate(1, film.get_n_pages()), "over").gifsave(out)


if __name__ == "__main__":
    {"pillow": with_pillow, "pyvips": with_pyvips}[sys.argv[1]](*sys.argv[2:])
