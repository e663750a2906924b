"""Takes uploads along to other processes, which may have no way to the store that holds them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from compositor.assets.local import is_asset_id
from compositor.backend import AssetBackend
from compositor.batch.jobs import Executor, Job, Outcome, Recipe
from compositor.errors import DamagedFile, MissingFile, NotFound
from compositor.scene.files import map_files, map_overrides
from compositor.scene.values import FileLike


def with_uploads(
    assets: AssetBackend, executor: Executor, recipe: Recipe, jobs: Iterable[Job]
) -> Iterable[Sequence[Outcome]]:
    download = lru_cache(8)(assets.download)

    def content(file: FileLike) -> FileLike:
        with suppress(NotFound, MissingFile, DamagedFile):  # The worker reports it, with its row and layer.
            return download(str(file)) if is_asset_id(file) else file
        return file

    return executor(
        replace(recipe, scene=map_files(recipe.scene, content)),
        (job._replace(overrides=map_overrides(job.overrides, content)) for job in jobs),
    )
