"""Showing findings, each with its fixes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from eddss_core import wording
from eddss_core.data.findings import Finding, listed
from eddss_core.data.fixes import Fix
from eddss_core.data.schema import Schema
from pages.widgets.data.upload import Upload, without_flags
from pages.widgets.text import literal

_ICONS = {"leak": ":orange[:material/visibility_off:]", "useless": ":gray[:material/block:]"}
_FIRST = 8


def show_finding(finding: Finding) -> None:
    icon = (
        ":red[:material/error:]" if finding.blocking else _ICONS.get(finding.topic, ":blue[:material/info:]")
    )
    subject = f"**{literal(finding.column)}**: " if finding.column else ""
    text = finding.detail if finding.column else finding.detail[:1].upper() + finding.detail[1:]
    rows = (
        f"Rows {listed(finding.rows, len(finding.rows), finding.count, '')}"
        if finding.count > _FIRST
        else None
    )
    st.markdown(
        f"{icon} {subject}{literal(without_flags(text))}",
        help=rows if finding.rows else None,
        width="stretch",
    )


def show_findings(upload: Upload, findings: Sequence[Finding], fixes: Callable[[Finding], list[Fix]]) -> None:
    """The findings, those that block first, and then what the user has done about earlier ones."""
    for position, finding in enumerate(sorted(findings, key=lambda finding: not finding.blocking)):
        offered = fixes(finding)
        # One fix stands beside its finding, and a choice of them below it.
        beside = len(offered) < 2
        with st.container(horizontal=beside, wrap=not beside, vertical_alignment="center", gap="xsmall"):
            show_finding(finding)
            row = st if beside else st.container(horizontal=True, gap="xsmall")
            for fix in offered:
                row.button(
                    fix.label,
                    key=f"{upload.key} fix {position} {finding.column} {fix.label}",
                    on_click=partial(_apply, upload, fix),
                    type="secondary" if finding.blocking else "tertiary",
                    icon=None if finding.blocking else ":material/build:",
                )
    if upload.without:
        text = f"You left out {wording.count(len(upload.without))}."
        _show_choice(text, f"{upload.key} rows", lambda: setattr(upload, "without", frozenset()))
    for text, undone in _choices(upload.schema) if upload.schema else ():
        _show_choice(text, text, partial(_apply, upload, Fix("", undone)))


def _choices(schema: Schema) -> Iterator[tuple[str, Schema]]:
    """Each fix that the schema holds, in words, with the schema that undoes it."""
    for column in schema.keep:
        others = [name for name in schema.keep if name != column]
        yield f"You put **{literal(column)}** back.", replace(schema, keep=others)
    for target in schema.targets:
        name, changed = f"**{literal(target.column)}**", partial(schema.with_target, target.column)
        if target.off_scale != "refuse":
            fate = "rounded to the nearest level" if target.off_scale == "nearest" else "skipped"
            yield f"{name}: decisions off the scale are {fate}.", changed(off_scale="refuse")
        if target.undecided:
            yield (
                f"{name}: claims marked {literal(listed(target.undecided))} are open.",
                changed(undecided=None),
            )


def _show_choice(text: str, key: str, undo: Callable[[], None]) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        st.markdown(f":green[:material/check:] {text}", width="stretch")
        st.button("Undo", key=f"undo {key}", on_click=undo, type="tertiary", icon=":material/undo:")


def _apply(upload: Upload, fix: Fix) -> None:
    upload.without |= set(fix.without)
    if upload.schema:
        upload.schema = fix.schema
