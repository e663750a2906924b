"""What a device says of itself."""

from pydantic import BaseModel


class Adapter(BaseModel):
    name: str
    backend: str
    software: bool
    max_texture_side: int
