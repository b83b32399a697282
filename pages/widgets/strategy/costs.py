"""The draft's costs: a preset, one slider, a slider for each cost, or the whole matrix."""

from dataclasses import asdict

import pandas as pd
import streamlit as st

from eddss_core.data.scale import Scale
from eddss_core.strategy.costs import (
    MAX_LEAN,
    PRESET_LEANS,
    Asymmetric,
    Blocks,
    Costs,
    Lean,
    Tilt,
    cost_matrix,
)
from eddss_core.strategy.describing import PRESETS
from eddss_core.strategy.goal import LEAN_STEP, TILT_STEP
from eddss_core.strategy.strategy import Strategy
from pages.widgets.strategy.drafting import control, edit, refused, share_slider, show_refusal, slider

_BLOCKS = {
    "no_as_partial": "Part paid, none due",
    "partial_as_no": "None paid, part due",
    "no_as_full": "All paid, none due",
    "full_as_no": "None paid, all due",
    "partial_as_full": "All paid, part due",
    "full_as_partial": "Part paid, all due",
    "band": "The wrong part paid",
}
_WEIGHTS = {"too_high": "A step too high", "too_low": "A step too low"}


def cost_controls(draft: Strategy, scale: Scale) -> None:
    costs = draft.costs
    with st.container(horizontal=True, vertical_alignment="bottom"):
        control(
            st.selectbox,
            "Preset",
            costs if isinstance(costs, str) else None,
            lambda preset: {"costs": preset or "neutral"},
            options=list(PRESETS),
            format_func=PRESETS.get,
            placeholder="Costs of your own",
            help="Each prescription is the level of least expected cost. Costs say which misses hurt most.",
        )
        if st.button("Edit the whole matrix…"):
            _whole_matrix(costs, scale)
    if st.toggle("A slider for each cost", key="each cost", persist_state="session"):
        _each_cost(costs, scale)
        return
    _one_slider(costs)
    share_slider(
        "Rule out unlikely levels",
        draft.candidate_floor,
        lambda floor: {"candidate_floor": floor},
        help="A level is prescribed only if its chance is at least this share of the likeliest level's. It keeps "
        "a strategy from moving sure claims, and from splitting the difference where experts never do.",
    )


def lean_slider(costs: Costs) -> None:
    presets = {lean: name for name, lean in PRESET_LEANS.items()}
    slider(
        "Cost-oriented ↔ customer-friendly",
        _lean(costs) or 0,
        lambda lean: {"costs": presets.get(lean) or Lean(lean)},
        (-MAX_LEAN, MAX_LEAN, LEAN_STEP),
        help="−1 and +1 are the presets, and 0 is neutral. Further out, doubtful claims tip harder.",
    )


def _lean(costs: Costs) -> float | None:
    return costs.lean if isinstance(costs, Lean) else PRESET_LEANS.get(str(costs))


def _one_slider(costs: Costs) -> None:
    tilt = costs.tilt if isinstance(costs, Tilt) else 0 if costs == "exact" else None
    if tilt is not None:
        slider(
            "Lower ↔ higher, with the least disagreement",
            tilt,
            lambda tilt: {"costs": Tilt(tilt) if tilt else "exact"},
            (-1, 1, TILT_STEP),
            help="Every miss costs the same, and the direction tips the closest calls first.",
        )
        return
    lean_slider(costs)
    if _lean(costs) is None:
        st.caption("The draft's costs are not on this slider. Moving it replaces them.")


def _each_cost(costs: Costs, scale: Scale) -> None:
    parts: Blocks | Asymmetric
    if isinstance(costs, Blocks | Asymmetric):
        parts = costs
    else:
        lean = Lean(_lean(costs) or 0)
        parts = lean.blocks if scale.is_percent else lean.weights
        if _lean(costs) is None:
            st.caption("The draft's costs are not on these sliders. Moving one replaces them.")
    labels, columns = _block_labels(len(scale)) if isinstance(parts, Blocks) else _WEIGHTS, st.columns(2)
    for position, (name, label) in enumerate(labels.items()):

        def changes(cost: float, name: str = name) -> dict[str, dict[str, float]]:
            return {"costs": {**asdict(parts), name: cost}}

        with columns[position % 2]:
            slider(label, round(getattr(parts, name), 1), changes, (0, 50, 0.5))


def _block_labels(levels: int) -> dict[str, str]:
    """The costs that matter on a scale: a part needs a level in between, and a wrong part two."""
    least = {"no_as_full": 2, "full_as_no": 2, "band": 4}
    return {name: label for name, label in _BLOCKS.items() if levels >= least.get(name, 3)}


@st.dialog("Cost matrix", width="large")
def _whole_matrix(costs: Costs, scale: Scale) -> None:
    st.caption("Rows are the expert's decision, and columns the prescription. Only the ratios matter.")
    columns = {
        str(rank): st.column_config.NumberColumn(label, format="%.4g")
        for rank, label in enumerate(scale.labels)
    }
    cells = st.data_editor(
        pd.DataFrame(cost_matrix(costs, scale), scale.labels, list(columns), dtype=float),
        height="content",
        disabled=["_index"],
        column_config=columns,
    )
    if st.button("Use these costs", type="primary"):
        edit(lambda: {"costs": cells.to_numpy()})
        if not refused():
            st.rerun()
    show_refusal()
