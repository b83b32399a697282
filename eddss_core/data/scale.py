"""The ordered scale that a target is decided on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

Level = int | float | str
OPEN = -1
"""The rank of a decision that has not been taken."""


@dataclass(frozen=True)
class Scale:
    """Levels from lowest to highest. A level's position, 0..K-1, is its *rank*."""

    levels: tuple[Level, ...]

    def __len__(self) -> int:
        return len(self.levels)

    @cached_property
    def is_text(self) -> bool:
        """Whether distances are counted in steps: the levels are words, or numbers that do not rise."""
        return any(isinstance(level, str) for level in self.levels) or list(self.levels) != sorted(
            self.levels
        )

    @property
    def is_percent(self) -> bool:
        """Whether the levels are shares from 0 to 100."""
        return not self.is_text and self.levels[0] == 0 and self.levels[-1] == 100

    @property
    def values(self) -> np.ndarray:
        """Each level as a number in the scale's unit, shape (levels,)."""
        return np.arange(len(self), dtype=float) if self.is_text else np.array(self.levels, dtype=float)

    @property
    def unit(self) -> str:
        """What differences on this scale are counted in."""
        return "percentage points" if self.is_percent else "steps" if self.is_text else "points"

    @property
    def labels(self) -> list[str]:
        """Each level as people read it, such as "50 %"."""
        return [self.label(level) for level in self.levels]

    def label(self, level: Level) -> str:
        """One level as people read it."""
        word = level if isinstance(level, str) else f"{level:g}"
        return f"{word} %" if self.is_percent else word
