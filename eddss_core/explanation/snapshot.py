"""One claim as it was shown. Views, reports and the log draw from this alone, and need no model."""

from dataclasses import dataclass

from eddss_core.data.scale import Level, Scale
from eddss_core.errors import EddssError


@dataclass(frozen=True)
class Fact:
    """One feature of a claim, in the words that people read."""

    column: str
    name: str
    value: str

    def __str__(self) -> str:
        return f"{self.name}: {self.value}"


@dataclass(frozen=True, kw_only=True)
class TargetSnapshot:
    """The prescription for one target, how sure it is, and why. Ranks are positions in `levels`."""

    column: str
    name: str
    levels: tuple[Level, ...]
    prescribed: int
    unguarded: int
    """The rank that would be prescribed without guardrails."""
    requested: int | None = None
    """The highest rank that may be granted; None where the claim has no request."""
    request_column: str | None = None
    amount: float | None = None
    """The money that a percentage is a share of; None where nothing is paid out."""
    proba: tuple[float, ...]
    plausible: tuple[int, ...]
    """The ranks in the prediction set."""
    split: tuple[int, int] | None = None
    """The two ranks between which experts are polarised, if they are."""
    uncertainty: float
    aleatoric: float
    epistemic: float
    base: float
    """The mean prescription of the background claims, in the scale's unit."""
    contributions: tuple[float, ...]
    """A Shapley value for each of the claim's facts. With `base`, they add up to the prescription."""

    @property
    def scale(self) -> Scale:
        return Scale(self.levels)

    @property
    def highest(self) -> int:
        """The highest rank that can be granted."""
        return len(self.levels) - 1 if self.requested is None else self.requested

    def label(self, rank: int) -> str:
        return self.scale.labels[rank]

    def rank(self, level: Level) -> int:
        if level not in self.levels:
            raise EddssError(f"{level} is not a level of the scale", column=self.column)
        return self.levels.index(level)

    def payout(self, rank: int) -> float | None:
        """The money that granting `rank` would pay."""
        return None if self.amount is None else self.amount * float(self.scale.values[rank]) / 100


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """A claim's facts, prescriptions and route. It goes through `plain.to_plain` and back unchanged."""

    claim_id: str
    facts: tuple[Fact, ...]
    targets: tuple[TargetSnapshot, ...]
    route: str
    reason: str
    novel: bool
    guardrails: tuple[str, ...] = ()
    """The guardrails that fired, in words."""
    set_coverage: float
    currency: str = ""

    def __getitem__(self, column: str) -> TargetSnapshot:
        for target in self.targets:
            if target.column == column:
                return target
        raise EddssError("this is not a target of the claim", column=column)

    @property
    def polarised(self) -> bool:
        return any(target.split for target in self.targets)

    @property
    def prescribed(self) -> dict[str, Level]:
        """The prescribed level of each target."""
        return {target.column: target.levels[target.prescribed] for target in self.targets}
