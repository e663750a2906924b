"""The service still looks here."""

from compositor.assets.fonts.files import check_font, is_font

__all__ = ["check_font", "is_font"]
