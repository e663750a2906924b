"""Some files need more than a frame's pixels hold: colours beyond sRGB, light above white, Z, or black ink alone."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from compositor.backend import Backend, Checked
from compositor.encode.formats import Format, most_bits
from compositor.errors import INPUT_ERRORS, NotFound
from compositor.frame import Frame
from compositor.messages.queries import Encoding, View
from compositor.scene.document import Scene
from compositor.scene.explain import validated


def with_origin(frame: Frame, backend: Backend, instance: Callable[[], tuple[Scene, View]]) -> Frame:
    """Keeping a copy of each scene would slow every render. So it is drawn again, to see that it is as it was."""

    def origin(now: Frame, format: Format, quality: int | None, profile: bytes | None) -> bytes | None:
        with suppress(*INPUT_ERRORS, NotFound):
            scene, view = instance()
            again = backend.render(Checked(scene), view)
            if again.dpi == now.dpi and np.array_equal(again.array, now.array):
                still = view.model_copy(
                    update={"time": view.time, "bits": min(view.bits, most_bits(format, profile))}
                )
                encoding = validated(Encoding, {"format": format, "quality": quality, "profile": profile})
                return b"".join(backend.output(Checked(scene), still, encoding))
        return None

    frame.origin = origin
    return frame
