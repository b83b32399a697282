"""A file that a tab is working on: choosing it, saying how to read it, and seeing what was read."""

import io
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from eddss_core import wording
from eddss_core.data.cells.table import Ambiguous
from eddss_core.data.layout import Layout
from eddss_core.data.limits import MAX_UPLOAD_MB
from eddss_core.data.reading import Options, read_table, sheet_names
from eddss_core.data.schema import Schema
from eddss_core.errors import EddssError
from eddss_core.locations import SAMPLE_DATA
from pages.widgets.text import literal

T = TypeVar("T")
_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "decimal": ("Decimal mark", {".": "Point: 1,149.82", ",": "Comma: 1.149,82"}),
    "day_first": ("Order in dates", {True: "Day first: 31/01", False: "Month first: 01/31"}),
}
_PREVIEW = 200


@dataclass
class Upload:
    """A file with all that the user has said about it. It lives in one tab, and in memory only."""

    key: str
    name: str
    content: bytes
    options: Options = field(default_factory=Options)
    schema: Schema | None = None
    orders: dict[str, list[Any]] = field(default_factory=dict)
    """The levels that the user has placed so far, for each target."""
    without: frozenset[int] = frozenset()
    results: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def remembered(self, name: str, inputs: object, work: Callable[[], T]) -> T:
        """The result of `work`, or its error, which is worked out again only when `inputs` change."""
        if name not in self.results or self.results[name][0] != inputs:
            try:
                self.results[name] = inputs, work()
            except EddssError as error:
                self.results[name] = inputs, error
        result = self.results[name][1]
        if isinstance(result, EddssError):
            raise result
        return result

    def claims(self, layout: Layout | None = None) -> pd.DataFrame:
        """The claims under the user's choices."""
        options = replace(self.options, kinds=self.schema.kinds if self.schema else {}, others=True)

        def read() -> pd.DataFrame:
            with st.spinner("Reading the file"):
                return read_table(io.BytesIO(self.content), name=self.name, layout=layout, **vars(options))

        table = self.remembered("claims", (options, layout), read)
        return table.drop(index=list(self.without)) if self.without else table

    def set(self, **options: Any) -> None:
        """Change how the file is read. Another sheet or header makes it another table."""
        self.options = replace(self.options, **options)
        if options.keys() & {"sheet", "header"}:
            self.schema, self.orders, self.without = None, {}, frozenset()

    def close(self) -> None:
        del st.session_state[self.key]


def bound(
    widget: Callable[..., Any], label: str, key: str, value: Any, change: Callable, **settings: Any
) -> None:
    """Draw a widget that shows `value` and reports edits to `change`, so that the `Upload` alone holds state."""
    st.session_state[key] = value
    widget(label, key=key, on_change=lambda: change(st.session_state[key]), **settings)


def ask_file(key: str, label: str, offer_sample: bool = False) -> Upload | None:
    """The file that this tab holds under `key`. Until there is one, ask for it."""
    if key in st.session_state:
        return st.session_state[key]

    def take(name: str, content: bytes) -> None:
        st.session_state[key] = Upload(key, name, content)

    def take_upload() -> None:
        if file := st.session_state[f"{key} file"]:
            take(file.name, file.getvalue())

    st.file_uploader(label, key=f"{key} file", on_change=take_upload, max_upload_size=MAX_UPLOAD_MB)
    if offer_sample:
        sample = SAMPLE_DATA / "synthetic_claims.csv"
        st.button("Try it with the synthetic sample", on_click=lambda: take(sample.name, sample.read_bytes()))
    return None


def read(upload: Upload, layout: Layout | None = None) -> pd.DataFrame:
    """The upload's claims, under a line with its name and reading options. An open question gets its control."""
    line = st.container(horizontal=True, vertical_alignment="center")
    size = ""
    try:
        claims = upload.claims(layout)
        size = f" · {wording.count(len(claims))} · {wording.count(len(claims.columns), 'column')}"
        return claims
    except EddssError as error:
        error.problem = without_flags(error.problem)
        if isinstance(error, Ambiguous):
            _ask_notation(upload, error.setting, "asked")
        raise
    finally:
        line.markdown(f":material/description: **{literal(upload.name)}**{size}", width="stretch")
        with line.popover("How it is read", icon=":material/settings:"):
            _ask_options(upload)
        line.button("Choose another file", key=f"{upload.key} close", on_click=upload.close)


def without_flags(message: str) -> str:
    """The message without the options that it names for the command line. Here, controls stand in for them."""
    return re.sub(r" \((?:--[a-z -]+|off_scale|keep)\)", "", message)


def show_preview(claims: pd.DataFrame) -> None:
    first = claims.head(_PREVIEW)
    days = [name for name in first.select_dtypes("datetime") if not first[name].dt.hour.any()]
    st.caption(f"The first {wording.count(len(first))}, as they were read")
    formats = dict.fromkeys(days, st.column_config.DateColumn(format="YYYY-MM-DD"))
    st.dataframe(first, height=248, hide_index=True, placeholder="", column_config=formats)


def _ask_options(upload: Upload) -> None:
    key, options = upload.key, upload.options
    names: tuple[str, ...] = ()
    with suppress(EddssError):  # Reading the claims reports the same.
        names = upload.remembered("sheets", None, lambda: sheet_names(upload.content))
    if len(names) > 1:
        sheets = {"options": names, "index": None, "placeholder": "The largest"}
        bound(
            st.selectbox,
            "Sheet",
            f"{key} sheet",
            options.sheet,
            lambda name: upload.set(sheet=name),
            **sheets,
        )
    rows = {"min_value": 1, "step": 1, "placeholder": "Found by itself"}
    bound(
        st.number_input,
        "Header row",
        f"{key} header",
        options.header,
        lambda at: upload.set(header=at),
        **rows,
    )
    for setting in _CHOICES:
        _ask_notation(upload, setting, "option")
    st.caption("The last two apply where a column leaves it open.")


def _ask_notation(upload: Upload, setting: str, place: str) -> None:
    label, choices = _CHOICES[setting]
    bound(
        st.segmented_control,
        label,
        f"{upload.key} {place} {setting}",
        getattr(upload.options, setting),
        lambda choice: upload.set(**{setting: choice}),
        options=list(choices),
        format_func=choices.get,
    )
