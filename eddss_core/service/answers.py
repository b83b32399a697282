"""The service's answers. Their docstrings are the OpenAPI documentation."""

from collections.abc import Collection
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from eddss_core.data.schema import Schema
from eddss_core.explanation.dealer import dealer_text
from eddss_core.explanation.snapshot import Snapshot
from eddss_core.explanation.text import summary
from eddss_core.store import log
from eddss_core.store.cases import Case
from eddss_core.store.submissions import Standing

Level = int | float | str


class Answer(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class MarketInfo(Answer):
    name: str
    stage: str
    """`shadow`, `decision support` or `automation`."""
    targets: dict[str, list[Level]]
    """Each target's levels, lowest first."""
    claim: dict[str, Any]
    """The JSON Schema of a claim."""


class TargetPrescription(Answer):
    prescribed: Level
    expected: float
    """The mean of what experts would decide. On a text scale, steps from the lowest level."""
    set: list[Level]
    """The levels that experts might plausibly choose."""
    uncertainty: float
    """0 to 1."""
    aleatoric: float | None = None
    epistemic: float | None = None
    payout: float | None = None


class Prescription(Answer):
    """A recommendation. Nothing is granted until there is a decision."""

    route: Literal["automatic", "review"]
    """What the strategy would allow. It takes effect only in the stage `automation`."""
    reason: str = ""
    novelty: float
    targets: dict[str, TargetPrescription]


class Decision(Answer):
    levels: dict[str, Level]
    payouts: dict[str, float]
    automatic: bool
    corrected: bool
    """Whether it replaces an earlier decision."""
    at: str
    version: int
    """The version of the claim that was decided."""


class Progress(Answer):
    id: str
    version: int
    """It counts up when the claim is submitted again with other fields."""
    status: Literal["open", "parked", "escalated", "decided", "automatic", "history"]
    decision: Decision | None
    """Null while the claim waits, and for one that was loaded with its decision (`history`)."""

    @classmethod
    def of(cls, standing: Standing, **more: Any) -> Self:
        entry = standing.decision
        decision = entry and Decision(
            **entry.body,
            automatic=entry.kind == log.AUTOMATIC,
            corrected=entry.kind == log.CORRECTION,
            at=entry.at,
        )
        return cls.model_validate(vars(standing) | {"decision": decision} | more)


class Receipt(Progress):
    prescription: Prescription | None
    """Null while an assessor must decide without seeing it: in shadow, deciding first, or on a blind check."""


class Receipts(Answer):
    claims: list[Receipt]
    """In the order in which they were submitted."""


class Effect(Answer):
    field: str
    name: str
    value: str
    effect: float
    """A Shapley value, in the scale's unit."""


class TargetExplanation(Answer):
    prescribed: Level
    text: str
    base: float
    """The prescription for typical claims. With the effects, it adds up to this claim's."""
    effects: list[Effect]
    """The strongest first."""


class Explanation(Answer):
    """Why the claim got its prescription. All but `dealer_text` would show a dealer how to get more."""

    id: str
    targets: dict[str, TargetExplanation]
    guardrails: list[str]
    dealer_text: str | None
    """The decision in words that cite only cleared facts. Null until there is one."""


def receipt(standing: Standing, schema: Schema) -> Receipt:
    row = standing.prescription
    if row is None:
        return Receipt.of(standing, prescription=None)
    targets = {
        target.column: {part: row.get(f"{target.column}_{part}") for part in TargetPrescription.model_fields}
        for target in schema.targets
    }
    return Receipt.of(standing, prescription={**row, "targets": targets})


def explanation(case: Case, snapshot: Snapshot, cleared: Collection[str]) -> Explanation:
    targets = {}
    for target in snapshot.targets:
        effects = [
            Effect(field=fact.column, name=fact.name, value=fact.value, effect=effect)
            for fact, effect in zip(snapshot.facts, target.contributions, strict=True)
        ]
        targets[target.column] = TargetExplanation(
            prescribed=snapshot.prescribed[target.column],
            text=summary(snapshot, target),
            base=target.base,
            effects=sorted(effects, key=lambda each: -abs(each.effect)),
        )
    decided = None if case.changed_since else case.decision
    text = dealer_text(snapshot, decided.levels, cleared) if decided else None
    return Explanation(id=case.id, targets=targets, guardrails=list(snapshot.guardrails), dealer_text=text)
