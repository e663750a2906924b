"""How many helpers this machine has room for, and with what settings."""

from compositor.devices.adapter import Adapter
from compositor.settings import MIB, Settings
from compositor.util.bands import CORES
from compositor.util.cores import usable_memory

_PROCESS_BYTES, _LEAST_CACHE_BYTES = 512 * MIB, 128 * MIB
_CACHES = "image_cache_bytes", "texture_cache_bytes", "frame_cache_bytes"


def most_helpers(adapter: Adapter, processes_on_gpu: int) -> int:
    """Beside this process. Each needs a core and memory, and on a GPU it keeps its own textures there."""
    most = CORES if adapter.backend == "CPU" else min(CORES, processes_on_gpu)
    memory = usable_memory()
    return max(0, (most if memory is None else min(most, memory // _PROCESS_BYTES)) - 1)


def helper_settings(settings: Settings, adapter: Adapter, processes: int) -> Settings:
    """A share of the caches, and the parent's device or none: another would round some pixels differently."""
    budgets = {name: getattr(settings, name) for name in _CACHES}
    shares = {name: min(-(-b // 2), max(b // processes, _LEAST_CACHE_BYTES)) for name, b in budgets.items()}
    return settings.model_copy(update=shares | ({} if settings.adapter else {"backend": adapter.backend}))
