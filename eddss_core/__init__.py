"""Explained prescriptions, learned from experts' decisions on an ordered scale.

Names are imported on first use, so that `eddss --help` loads no model library.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "Certified": "strategy.routing",
    "EddssError": "errors",
    "OrdinalEnsemble": "model.ensemble",
    "Schema": "data.schema",
    "Strategy": "strategy.strategy",
    "Target": "data.schema",
    "explain": "explanation.shapley",
    "fit": "model.fitting",
    "load_model": "model.saving",
    "prescribe": "strategy.prescribing",
    "read_table": "data.reading",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
