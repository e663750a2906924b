"""Settings and limits. Each is also a `COMPOSITOR_*` environment variable."""

from pathlib import Path
from typing import Any, Literal

from platformdirs import user_data_path
from pydantic import Field, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from compositor.errors import InvalidInput

MIB = 2**20


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="COMPOSITOR_", env_ignore_empty=True, frozen=True, use_attribute_docstrings=True
    )

    data_dir: Path = Field(default_factory=lambda: user_data_path("compositor", appauthor=False))
    """Where scenes and uploads are kept."""

    backend: Literal["Vulkan", "Metal", "D3D12", "OpenGL"] | None = None
    """Use only adapters of this graphics API."""
    max_texture_side: int = Field(8192, ge=256)
    """Larger images and canvases are drawn in tiles, as are those past the adapter's own limit."""
    image_cache_bytes: PositiveInt = 512 * MIB
    """Budget for decoded images."""
    texture_cache_bytes: PositiveInt = 512 * MIB
    """Budget for textures kept on the device between renders."""

    max_upload_bytes: PositiveInt = 64 * MIB
    max_image_pixels: PositiveInt = 120_000_000
    max_request_bytes: PositiveInt = 256 * MIB
    max_output_pixels: PositiveInt = 120_000_000
    max_output_side: PositiveInt = 32_768
    max_layers: int = Field(20_000, ge=1, le=65_535)
    """An id map has 16 bits for a layer's number."""
    max_group_depth: int = Field(32, ge=1, le=64)
    max_scene_bytes: PositiveInt = 16 * MIB
    max_decoded_bytes: PositiveInt = 4096 * MIB
    """All the images of one scene together, at four bytes a pixel."""
    max_blur: PositiveInt = 500
    """Sigma of a blur or shadow, and width of an outline, in output pixels."""


def load_settings(**given: Any) -> Settings:
    """The environment's settings, under those given here. None means not given."""
    try:
        return Settings(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        raise InvalidInput(f"setting {name} (COMPOSITOR_{name.upper()}): {fault['msg']}") from None
