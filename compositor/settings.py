"""Settings and limits. Each is also a `COMPOSITOR_*` environment variable."""

import os
import re
from ipaddress import ip_address
from pathlib import Path
from typing import Any, Literal

from platformdirs import user_data_path
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)

from compositor.errors import InvalidInput
from compositor.util.bands import CORES

MIB = 2**20
_HOST = re.compile(
    r"(?:(?:\*\.)?[\w-]+(?:\.[\w-]+)*\.?|\[[0-9a-fA-F:.]+\])(?::[0-9]{1,5})?"
    r"|(?:[0-9a-fA-F]*:){2,}[0-9a-fA-F.]*"  # IPv6 with no port needs no brackets.
)


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    data_dir: Path = Field(default_factory=lambda: user_data_path("compositor", appauthor=False))
    """Where scenes and uploads are kept."""
    database_url: SecretStr | None = None
    bucket_url: str | None = None
    """PostgreSQL and S3. Together they take the place of `data_dir`."""
    max_connections: PositiveInt = 16
    """To the database, from one process."""
    max_revisions: PositiveInt = 100
    """How many of a scene's latest revisions are kept. Those that links draw are kept besides."""

    font_dirs: str = ""
    """Folders of fonts, which come before the installed ones. They are separated as in `PATH`."""

    cutout_model: str = "onnx-community/BiRefNet_lite-ONNX"
    depth_model: str = "onnx-community/depth-anything-v2-small"
    """Each is an id on Hugging Face, or a folder."""
    estimate_cache_bytes: PositiveInt = 2048 * MIB
    """Budget for their results, on disk."""

    url: str = "http://127.0.0.1:8000"
    """The service that clients call, and that may be sent `api_key`."""
    api_key: SecretStr | None = None
    """One key, or several with commas between. A client sends the first."""
    cors_origins: str = ""
    """The web pages that may call the service, with commas between."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    allowed_hosts: str = ""
    """The hosts whose URLs are fetched, with commas between: `cdn.example.com,*.example.net,10.0.0.7:9000`."""
    url_timeout: float = Field(20, gt=0, le=86_400)
    """Seconds for one download."""
    url_cache_bytes: PositiveInt = 128 * MIB

    max_processes: PositiveInt | None = None
    """That answer a service's requests. By default one for each core, and with a GPU one."""
    max_jobs: PositiveInt = max(4, CORES)
    """Requests at work at once, in each of the queue's lanes."""
    max_queue: int = Field(64, ge=0)
    """Requests that wait for a turn, in each lane."""
    max_queue_bytes: PositiveInt = 1024 * MIB
    queue_timeout: float = Field(30, gt=0, le=86_400)
    request_timeout: float = Field(60, gt=0, le=86_400)
    """Seconds of work, after which a request is called off."""
    stuck_timeout: float = Field(240, ge=2, le=86_400)
    """Seconds more, after which its worker is replaced."""

    max_job_rows: PositiveInt = 100_000
    """A row counts once for each size."""
    max_job_bytes: PositiveInt = 20_480 * MIB
    """The files that one job makes."""
    max_queued_jobs: PositiveInt = 100
    """Jobs that have not ended."""
    job_days: float = Field(7, gt=0, le=36_500)
    """How long a job and its files are kept once it has ended."""
    ray_address: str | None = None
    """The Ray cluster that draws jobs' rows."""

    backend: Literal["CPU", "Vulkan", "Metal", "D3D12", "OpenGL"] | None = None
    """Draw on the CPU, or on an adapter of this graphics API. By default a GPU if there is one, else the CPU."""
    adapter: int = Field(0, ge=0)
    """Which of the adapters to draw on, counting from 0 with the best first."""
    max_texture_side: int = Field(8192, ge=256)
    """Larger canvases are drawn in slices of this side."""
    image_cache_bytes: PositiveInt = 512 * MIB
    """Budget for decoded images."""
    texture_cache_bytes: PositiveInt = 512 * MIB
    """Budget for texels that are kept ready to draw, on either device."""
    frame_cache_bytes: PositiveInt = 128 * MIB
    """Budget for the last pictures and hits of stored scenes."""

    max_upload_bytes: PositiveInt = 64 * MIB
    max_image_pixels: PositiveInt = 160_000_000
    max_request_bytes: PositiveInt = 256 * MIB
    max_output_pixels: PositiveInt = 160_000_000
    """An A0 poster at 300 dpi, with a bleed."""
    max_animation_pixels: PositiveInt = 10_000_000_000
    """All the frames of one animation together."""
    max_output_side: PositiveInt = 32_768
    max_layers: int = Field(20_000, ge=1, le=65_535)
    """An id map has 16 bits for a layer's number."""
    max_group_depth: int = Field(32, ge=1, le=64)
    max_variants: PositiveInt = 10_000
    max_scene_bytes: PositiveInt = 16 * MIB
    max_decoded_bytes: PositiveInt = 4096 * MIB
    """All the images of one scene together, at the size at which they are drawn: 4 bytes a pixel, or 16 in floats."""
    max_work: PositiveInt = 6_000_000_000
    """The drawing of one picture, counted in pixels of a plain image. Effects count for more."""
    max_blur: PositiveInt = 500
    """Sigma of a blur or shadow, length of a motion blur, and width of an outline, in output pixels."""

    @property
    def keys(self) -> list[str]:
        return _listed(self.api_key.get_secret_value()) if self.api_key else []

    @property
    def origins(self) -> list[str]:
        return [origin.rstrip("/").lower() for origin in _listed(self.cors_origins)]

    @property
    def hosts(self) -> list[str]:
        return _listed(self.allowed_hosts)

    @property
    def font_folders(self) -> list[Path]:
        return [Path(folder) for folder in self.font_dirs.split(os.pathsep) if folder]

    @model_validator(mode="before")
    @classmethod
    def _over_environment(cls, given: dict[str, Any]) -> dict[str, Any]:
        """pydantic-settings would add a twentieth to the time that every command takes to start."""
        variables = {name.lower(): value for name, value in os.environ.items()}
        return {
            name: value for name in cls.model_fields if (value := variables.get(f"compositor_{name}"))
        } | given

    @field_validator("font_dirs", mode="before")
    @classmethod
    def _absolute_folders(cls, folders: object) -> str:
        """Python callers may give a list."""
        listed = folders if isinstance(folders, list | tuple) else str(folders).split(os.pathsep)
        return os.pathsep.join(str(Path(folder).expanduser().absolute()) for folder in listed if folder)

    @field_validator("cutout_model", "depth_model", mode="before")
    @classmethod
    def _named_model(cls, model: object) -> object:
        """Python callers may give a path."""
        return os.fspath(model) if isinstance(model, Path) else model

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _check_hosts(cls, hosts: object) -> str:
        """Python callers may give a list."""
        text = ",".join(hosts) if isinstance(hosts, list | tuple | set) else str(hosts)
        for host in _listed(text):
            if not _HOST.fullmatch(host):
                raise ValueError(f"{host!r} should be like cdn.example.com, *.example.com or 10.0.0.7:9000")
        return text

    @field_validator("api_key")
    @classmethod
    def _check_keys(cls, keys: SecretStr | None) -> SecretStr | None:
        if keys and not all(re.fullmatch(r"[!-~]{16,}", key) for key in _listed(keys.get_secret_value())):
            raise ValueError("a key needs 16 or more ASCII characters, and no spaces")
        return keys

    @field_validator("cors_origins")
    @classmethod
    def _check_origins(cls, origins: str) -> str:
        if origins and not all(re.fullmatch(r"\w+://[^/*\s]+/?", origin) for origin in _listed(origins)):
            raise ValueError("name each origin in full, as https://example.com")
        return origins


def _listed(text: str) -> list[str]:
    return [item.strip() for item in text.strip(", ").split(",")] if text else []


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def load_settings(**given: Any) -> Settings:
    """The environment's settings, under those given here. None means not given."""
    try:
        return Settings(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        cause = fault["msg"].removeprefix("Value error, ")
        raise InvalidInput(f"setting {name} (COMPOSITOR_{name.upper()}): {cause}") from None
