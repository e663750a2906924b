"""When a file last changed. Unlike its mtime, no copy or archive can set this back."""

import os
import sys

if sys.platform == "win32":
    import ctypes
    import msvcrt

    _FILE_BASIC_INFO, _TICKS_BEFORE_1970 = 0, 116_444_736 * 10**9

    def ctime_ns(path: str | os.PathLike[str], status: os.stat_result) -> int:
        """Python gives the time of creation here. A file system that keeps no other, such as FAT, gives 1601."""
        info = (ctypes.c_int64 * 5)()  # Created, read, written, changed; attributes.
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (making a Path would take longer than the call)
            handle = ctypes.c_void_p(msvcrt.get_osfhandle(file.fileno()))
            ctypes.windll.kernel32.GetFileInformationByHandleEx(
                handle, _FILE_BASIC_INFO, info, ctypes.sizeof(info)
            )
        return 100 * (int(info[3]) - _TICKS_BEFORE_1970)

else:

    def ctime_ns(path: str | os.PathLike[str], status: os.stat_result) -> int:
        return status.st_ctime_ns
