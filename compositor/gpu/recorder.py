"""Records one slice's steps as commands, lending each surface a texture for as long as it is needed."""

from collections.abc import Callable, Sequence
from typing import Any

import wgpu

from compositor.assets.bitmap import Bitmap
from compositor.gpu.atlas import Page
from compositor.gpu.batches import Places, Source
from compositor.gpu.buffers import PARAMS_STRIDE, FrameBuffers
from compositor.gpu.pipelines import Pipelines
from compositor.gpu.textures import Pool, Texture
from compositor.plan.geometry import Rect, overlap, size_of
from compositor.plan.steps import Copy, Draw, Pass, Surface

Inputs = tuple[Texture | None, ...]


class Recorder:
    def __init__(
        self,
        encoder: wgpu.GPUCommandEncoder,
        pipelines: Pipelines,
        buffers: FrameBuffers,
        pool: Pool,
        places: Places,
        bind: Callable[[Inputs], wgpu.GPUBindGroup],
        frame: int,
        passes: Sequence[Pass],
    ) -> None:
        self._encoder, self._pipelines, self._buffers, self._pool = encoder, pipelines, buffers, pool
        self._places, self._bind, self._frame = places, bind, frame
        self._lent: dict[Surface, dict[int, Texture]] = {}
        self._draws, self._drawn = 0, {buffers.quads: 0, buffers.stacks: 0}
        self._batches = buffers.fill(passes, places)

    def texture(self, surface: Surface, samples: int = 1) -> Texture:
        """A multisampled surface has two: the one drawn to, and the one that is resolved and read."""
        lent = self._lent.setdefault(surface, {})
        if samples not in lent:
            lent[samples] = self._pool.take(surface, samples)
            lent[samples].last_used = self._frame
        return lent[samples]

    def release(self, *surfaces: Surface) -> None:
        for surface in surfaces or list(self._lent):
            for texture in self._lent.pop(surface, {}).values():
                self._pool.give_back(texture)

    def copy(self, step: Copy) -> None:
        x, y = step.rect[0] - step.source_rect[0], step.rect[1] - step.source_rect[1]
        if isinstance(step.source, Bitmap):
            page, (left, top, _, _) = self._places[step.source.key]
            source, x, y = page.texture, x + left, y + top
        else:
            source = self.texture(step.source)
        corner = step.rect[0] - step.target.rect[0], step.rect[1] - step.target.rect[1], 0
        self._encoder.copy_texture_to_texture(
            {"texture": source.texture, "origin": (x, y, 0)},
            {"texture": self.texture(step.target).texture, "origin": corner},
            (*size_of(step.rect), 1),
        )

    def render(self, step: Pass) -> None:
        target = step.target
        commands = self._encoder.begin_render_pass(
            color_attachments=[self._color_attachment(step)],
            depth_stencil_attachment=self._depth_attachment(step, step.depth) if step.depth else None,
        )
        commands.set_viewport(0, 0, *size_of(target.rect), 0, 1)
        pipeline = inputs = scissor = instances = None
        reference = 0
        for draw in step.draws:
            wanted = self._pipelines.get(
                draw.program, target.format, step.depth.format if step.depth else None, target.samples
            )
            if wanted is not pipeline:
                commands.set_pipeline(pipeline := wanted)
            if (rect := _in_target(draw.scissor, target.rect)) != scissor:
                commands.set_scissor_rect(*(scissor := rect))
            if draw.stencil_reference != reference:
                commands.set_stencil_reference(reference := draw.stencil_reference)
            commands.set_bind_group(0, self._buffers.group, [self._draws * PARAMS_STRIDE])
            if (
                own := self._buffers.quads if isinstance(draw, Draw) else self._buffers.stacks
            ) is not instances:
                commands.set_vertex_buffer(0, (instances := own).buffer)
            for sources, size in self._batches[self._draws]:
                if sources != inputs:
                    commands.set_bind_group(1, self._bind(tuple(map(self._input, inputs := sources))))
                commands.draw(4, size, 0, self._drawn[own])
                self._drawn[own] += size
            self._draws += 1
        commands.end()

    def _input(self, source: Source) -> Texture | None:
        if source is None:
            return None
        return source.texture if isinstance(source, Page) else self.texture(source)

    def _color_attachment(self, step: Pass) -> dict[str, Any]:
        target = step.target
        return {
            "view": self.texture(target, target.samples).view,
            "resolve_target": self.texture(target).view if target.samples > 1 else None,
            "load_op": "load" if step.clear is None else "clear",
            "clear_value": step.clear or (0, 0, 0, 0),
            "store_op": "store",
        }

    def _depth_attachment(self, step: Pass, depth: Surface) -> dict[str, Any]:
        attachment: dict[str, Any] = {"view": self.texture(depth, depth.samples).view}
        for aspect, clear in (("depth", step.clear_depth), ("stencil", step.clear_stencil)):
            if aspect in depth.format:
                attachment[f"{aspect}_load_op"] = "load" if clear is None else "clear"
                attachment[f"{aspect}_clear_value"] = clear or 0
                attachment[f"{aspect}_store_op"] = "store"
        return attachment


def _in_target(scissor: Rect | None, target: Rect) -> tuple[int, int, int, int]:
    if (rect := overlap(scissor or target, target)) is None:
        return 0, 0, 0, 0
    return rect[0] - target[0], rect[1] - target[1], *size_of(rect)
