"""The base of every part of a strategy: a frozen value whose annotations are enforced."""

from collections.abc import Callable
from functools import cache, partial
from typing import Annotated, Any, get_type_hints

from pydantic import ConfigDict, Field

from eddss_core.errors import EddssError
from eddss_core.plain import from_plain

MAX_COST = 1_000_000_000

Share = Annotated[float, Field(ge=0, le=1)]
Chance = Annotated[float, Field(gt=0, lt=1)]
Cost = Annotated[float, Field(ge=0, le=MAX_COST, allow_inf_nan=False)]


_kinds: Callable[[type], dict[str, Any]] = cache(partial(get_type_hints, include_extras=True))


class Setting:
    """Checks and converts a dataclass's fields, so that Python, TOML and the pages meet the same limits.

    Lists become tuples, which makes every setting hashable.
    """

    __pydantic_config__ = ConfigDict(extra="forbid")

    def __post_init__(self) -> None:
        for name, kind in _kinds(type(self)).items():
            try:
                object.__setattr__(self, name, from_plain(kind, getattr(self, name)))
            except EddssError as error:
                raise EddssError(f"{name}: {error}") from None
        self.check()

    def check(self) -> None:
        """Raise an `EddssError` if the fields do not go together."""
