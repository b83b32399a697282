"""How slow work reports on itself."""

from collections.abc import Callable

Progress = Callable[[float, str], object]
"""Called with the share done, 0..1, and what is being done, in the user's words."""


def silent(share: float, doing: str) -> None:
    """The `Progress` that reports to nobody."""


def reporter(progress: Progress, doing: str, start: float, end: float) -> Callable[[float], object]:
    """Takes the share done of one step, which spans `start` to `end` of the whole."""
    return lambda done: progress(start + (end - start) * done, doing)
