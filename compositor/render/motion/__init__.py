"""Pictures that move: a scene at one moment, and the moments that make up its frames."""

from compositor.render.motion.moments import at_time, has_keyframes
from compositor.render.motion.timeline import Timeline, timeline_of

__all__ = ["Timeline", "at_time", "has_keyframes", "timeline_of"]
