"""A job's files as a zip that is never stored. Its layout follows from their list, so any range can be read."""

from collections.abc import Iterator
from itertools import groupby

from xxhash import xxh3_64_hexdigest

from compositor.encode.zips import directory, member
from compositor.store.results import Results


class Archive:
    def __init__(self, results: Results, job_id: str) -> None:
        self._results, self._files = results, results.files(job_id)
        self._members, self._end = [member(file.name) for file in self._files], 0
        for entry, file in zip(self._members, self._files, strict=True):
            entry.header_offset, entry.CRC = self._end, file.crc
            entry.file_size = entry.compress_size = file.bytes
            self._end += len(entry.FileHeader()) + file.bytes
        self._directory = directory(self._members, self._end)
        self.size = self._end + len(self._directory)
        self.digest = xxh3_64_hexdigest(self._directory)
        """The directory has every file's name, place and checksum."""

    def read(self, span: range) -> Iterator[bytes]:
        """A pack at a time."""

        def within(start: int, data: bytes) -> bytes:
            return data[max(span.start - start, 0) : max(span.stop - start, 0)]

        starts = [*(entry.header_offset for entry in self._members), self._end]
        wanted = (
            at for at in range(len(self._files)) if starts[at] < span.stop and starts[at + 1] > span.start
        )
        for _, in_pack in groupby(wanted, lambda at: self._files[at].blob):
            places = list(in_pack)
            contents = zip(places, self._results.read([self._files[at] for at in places]), strict=True)
            parts = (part for at, data in contents for part in (self._members[at].FileHeader(), data))
            yield within(starts[places[0]], b"".join(parts))
        yield within(self._end, self._directory)
