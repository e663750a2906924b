"""The folders that an agent may read and write."""

import os
from collections.abc import Iterable
from pathlib import Path

from compositor.assets.local import LocalFiles, is_data_url
from compositor.assets.source import Source
from compositor.errors import MissingFile, UnreachableFile
from compositor.scene.values import FileLike


class Folders:
    def __init__(self, folders: Iterable[Path], max_bytes: int) -> None:
        self.roots, self._local = [folder.resolve() for folder in folders], LocalFiles(max_bytes)
        for root in self.roots:
            if not root.is_dir():
                raise MissingFile(f"{os.fspath(root)!r} is not a folder")

    def path(self, name: str | Path) -> Path:
        """A relative one starts from the first folder. A symbolic link counts as where it leads."""
        path = Path(os.path.realpath(self.roots[0] / str(name).replace("\0", "")))
        if not any(map(path.is_relative_to, self.roots)):
            listed = ", ".join(repr(os.fspath(root)) for root in self.roots)
            raise UnreachableFile(
                f"{os.fspath(name)[:500]!r} is not within the folders that are open: {listed}"
            )
        return path

    def source(self, file: FileLike) -> Source:
        """The `Resolver` for whatever a scene or a row names."""
        return self._local(
            self.path(file) if isinstance(file, str | Path) and not is_data_url(file) else file
        )
