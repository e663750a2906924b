"""Splits a multipart body. Starlette's reader would turn a part with no file name into text."""

from dataclasses import dataclass, field

from python_multipart import MultipartParser
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import parse_options_header

from compositor.errors import LimitExceeded, Unreadable


@dataclass
class Part:
    field: str
    file_name: str
    data: bytes


@dataclass
class _Collector:
    parts: list[Part] = field(default_factory=list)
    header: bytes = b""
    value: bytes = b""
    options: dict[bytes, bytes] = field(default_factory=dict)
    chunks: list[bytes] = field(default_factory=list)
    ended: bool = False

    def on_header_field(self, data: bytes, start: int, end: int) -> None:
        self.header += data[start:end]

    def on_header_value(self, data: bytes, start: int, end: int) -> None:
        self.value += data[start:end]

    def on_header_end(self) -> None:
        if self.header.lower() == b"content-disposition":
            _, self.options = parse_options_header(self.value)
        self.header = self.value = b""

    def on_part_data(self, data: bytes, start: int, end: int) -> None:
        self.chunks.append(data[start:end])

    def on_part_end(self) -> None:
        name, file_name = (
            self.options.get(key, b"").decode(errors="replace") for key in (b"name", b"filename")
        )
        self.parts.append(Part(name, file_name or name, b"".join(self.chunks)))
        self.options, self.chunks = {}, []

    def on_end(self) -> None:
        self.ended = True


def split_parts(body: bytes, content_type: str, max_parts: int) -> list[Part]:
    _, options = parse_options_header(content_type)
    if not options.get(b"boundary"):
        raise Unreadable("the Content-Type names no boundary: let the HTTP client set it")
    if body.count(b"\r\n--" + options[b"boundary"]) > max_parts:
        raise LimitExceeded(f"the request has more than {max_parts:,} parts")
    collector = _Collector()
    try:
        MultipartParser(
            options[b"boundary"],
            {
                "on_header_field": collector.on_header_field,
                "on_header_value": collector.on_header_value,
                "on_header_end": collector.on_header_end,
                "on_part_data": collector.on_part_data,
                "on_part_end": collector.on_part_end,
                "on_end": collector.on_end,
            },
        ).write(body)
    except FormParserError as error:
        raise Unreadable(f"the multipart body is malformed: {error}") from None
    if not collector.ended:
        raise Unreadable("the multipart body is cut short")
    return collector.parts
