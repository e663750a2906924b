"""Uploads, and which files a scene can reach."""

from collections.abc import Callable, Container, Hashable, Mapping
from functools import partial
from pathlib import Path
from time import monotonic
from types import MappingProxyType

from compositor.assets.library import Library
from compositor.assets.local import is_asset_id, is_data_url, is_url, read_data_url
from compositor.assets.source import Resolver, Source
from compositor.encode.formats import check_encodable
from compositor.encode.profiles import check_profile, is_profile
from compositor.errors import CompositorError, InvalidInput, MissingFile, blaming
from compositor.messages.queries import Encoding
from compositor.messages.records import Asset, Upload
from compositor.scene.document import Layer
from compositor.scene.files import Change
from compositor.scene.patch import Overrides
from compositor.scene.values import FileLike
from compositor.service.keeping import Keeper
from compositor.service.storage import Storage
from compositor.service.urls.downloads import Downloads
from compositor.settings import Settings
from compositor.store.blobs import missing
from compositor.store.scratch import Scratch
from compositor.util.bands import in_parallel
from compositor.util.watch import stage

Parts = Mapping[str, Source | None]
"""Files sent with a request, by name and by id. None stands for a name that different files share."""
NO_PARTS: Parts = MappingProxyType({})
_NAMES = str, Path
_MOST_REMEMBERED, _REMEMBERED_SECONDS = 65_536, 60


class _Stored(Source):
    """One that is read from the store."""


class Assets:
    """Paths are opened only through `local`, which a server does not pass.

    Unless `keep_uploads` is set, an upload waits in a temporary folder until a stored scene uses it.
    """

    def __init__(
        self,
        settings: Settings,
        library: Library,
        storage: Storage,
        local: Resolver | None,
        keep_uploads: bool,
    ) -> None:
        self._settings = settings
        self._library = library
        self._storage = storage
        self._local = local
        self.downloads = Downloads(settings)
        self._scratch = None if keep_uploads else Scratch()
        # Spares a busy service a call to the bucket and the database for each asset of each request.
        self._lately_used: dict[str, tuple[Source, float]] = {}
        self.deletions = 0

    def upload(self, file: FileLike) -> Asset:
        upload = self.checked(Source.of(file) if isinstance(file, bytes) else self.source(file))
        if self._scratch is None:
            self._storage.open().assets.add(upload)
        else:
            self._scratch.add(upload)
        return upload.asset

    def keep(self, source: Source) -> str:
        """As `upload`, but always in the store, and with no work if it is there."""
        (assets := self._storage.open().assets).touch([source.id])
        if source.id not in assets:
            assets.add(self.checked(source))
        return source.id

    def source(self, file: FileLike) -> Source:
        return self.downloads.one(str(file), anew=True) if is_url(file) else self.resolver()(file)

    def with_kept(self, layer: Layer, resolve: Resolver) -> tuple[Layer, Resolver]:
        keeper = Keeper(self._settings, self._library, resolve)
        return keeper.keep(layer), keeper.resolve

    def with_urls(self, parts: Parts, node: object, *overrides: Overrides, lenient: bool = False) -> Parts:
        """Add the files that a scene, layer or patch and some overrides name by URL. Call it holding no lock."""
        return {**parts, **fetched} if (fetched := self.downloads.of(node, overrides, lenient)) else parts

    def profile(self, encoding: Encoding, color: bool, parts: Parts = NO_PARTS) -> bytes | None:
        """Its content, once it is known to suit the format."""
        with blaming(None, "profile"):
            data = None if encoding.profile is None else self.resolver(parts)(encoding.profile).read()
        check_encodable(encoding.format, (1, 1), color, data)
        return data

    def lacking(self, sources: Mapping[str, Source], visit: Callable[[Change], object]) -> list[Upload]:
        """Of the files at hand, by id, those that the store has no intact copy of.

        `visit` goes through the fields that name them, so that a damaged one is blamed on its layer.
        """
        at_hand = [source for source in sources.values() if not isinstance(source, _Stored)]
        wanted = [source for source in at_hand if not self._storage.open().assets.is_intact(source.id)]
        failures: dict[str, CompositorError] = {}

        def attempt(source: Source) -> Upload | None:
            try:
                return None if failures else self.checked(source)
            except CompositorError as error:
                failures[source.id] = error
                return None

        def blame(file: FileLike) -> FileLike:
            if file in failures:
                raise failures[str(file)]
            return file

        uploads = in_parallel(attempt, wanted, "check")
        for failure in failures.values():
            visit(blame)
            raise failure
        return list(filter(None, uploads))

    def describe(self, asset_id: str) -> tuple[Asset, int]:
        """A stored asset and its size in bytes. Whoever asks may be about to use it."""
        assets = self._storage.open().assets
        assets.touch([asset_id])
        return assets.get(asset_id)

    def download(self, asset_id: str) -> bytes:
        if self._scratch and asset_id in self._scratch.files:
            return self._scratch.files[asset_id].read()
        self.describe(asset_id)
        return self._read(asset_id)

    def delete(self, asset_id: str) -> None:
        waiting = self._scratch is not None and asset_id in self._scratch.files
        if not waiting or (self._storage.exists() and asset_id in self._storage.open().assets):
            self._storage.open().assets.delete(asset_id)
        self._lately_used.pop(asset_id, None)
        self.deletions += 1
        if self._scratch and waiting:
            self._scratch.remove(asset_id)

    def forget_uses(self) -> None:
        """After another process has deleted an asset."""
        self._lately_used.clear()

    def stored(self, asset_id: FileLike) -> Source:
        """The `Resolver` for a stored scene, whose assets are sure to exist."""
        assert isinstance(asset_id, str)
        return _Stored(asset_id, partial(self._read, asset_id))

    def resolver(self, parts: Parts = NO_PARTS, in_use: Container[Hashable] = ()) -> Resolver:
        """For one call. It looks for each file once, and takes those `in_use` on trust."""
        found: dict[Hashable, tuple[Source, FileLike]] = {}

        def resolve(file: FileLike) -> Source:
            key = file if isinstance(file, _NAMES) else id(file)
            if (entry := found.get(key)) is None:
                source = self.stored(file) if key in in_use and key not in parts else self._find(file, parts)
                entry = found[key] = source, file  # Holding the file keeps its id() its own.
            return entry[0]

        return resolve

    def checked(self, source: Source) -> Upload:
        """Decode all of it, so that a damaged file is refused now and not at some later render."""
        from compositor.text.fonts.files import check_font, is_font  # It loads the shaper.

        data = source.read()
        source = Source(source.id, lambda: data)
        if is_font(data) or is_profile(data):
            media_type = check_profile(data) if is_profile(data) else check_font(data, self._settings)
            return Upload(Asset(id=source.id, width=None, height=None, media_type=media_type), data)
        with stage("decode"):
            width, height, _, media_type, *_ = self._library.check(source)
        depth = self._library.has_depth(source)
        return Upload(
            Asset(id=source.id, width=width, height=height, media_type=media_type, depth=depth), data
        )

    def close(self) -> None:
        self.downloads.close()
        if self._scratch:
            self._scratch.clear()

    def _read(self, asset_id: str) -> bytes:
        return self._storage.open().assets.read(asset_id)

    def _use(self, asset_id: str) -> Source:
        if not self._storage.exists() or asset_id not in self._storage.open().assets:
            raise missing(asset_id)
        self._storage.open().assets.touch([asset_id])
        if len(self._lately_used) >= _MOST_REMEMBERED:
            self._lately_used.clear()
        source = self.stored(asset_id)
        self._lately_used[asset_id] = source, monotonic() + _REMEMBERED_SECONDS
        return source

    def _find(self, file: FileLike, parts: Parts) -> Source:
        if isinstance(file, str):
            if file in parts:
                if (part := parts[file]) is None:
                    raise InvalidInput(f"different files were sent under the one name {file!r}")
                return part
            if self._scratch and file in self._scratch.files:
                return self._scratch.files[file]
            if (lately := self._lately_used.get(file)) and monotonic() < lately[1]:
                return lately[0]
            if is_asset_id(file):
                return self._use(file)
            if is_url(file):
                return self.downloads.one(file)
            if is_data_url(file):
                return Source.of(read_data_url(file, self._settings.max_upload_bytes))
        if self._local is not None:
            return self._local(file)
        if isinstance(file, bytes):  # From a layered file, since JSON cannot hold any.
            return Source.of(file)
        sent = ", ".join([repr(name) for name in parts if not is_asset_id(name)][:20]) or "none"
        raise MissingFile(
            f"{str(file)[:200]!r} is not an asset id, a URL or the name of a file in this request ({sent}); "
            "the service opens no paths"
        )
