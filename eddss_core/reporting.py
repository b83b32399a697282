"""HTML from the templates folder. Every value is escaped, and a report loads nothing from outside."""

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

from eddss_core import wording
from eddss_core.charts import style

PAGE_WIDTH = 700
"""Pixels that fit between the margins of A4 and of Letter. Charts are not redrawn for the printer."""


def _chart(figure: Figure) -> Markup:
    printed = Figure(figure).update_layout(width=PAGE_WIDTH, font={"family": "system-ui, sans-serif"})
    return Markup(printed.to_html(full_html=False, include_plotlyjs=False, config={"staticPlot": True}))


def unbroken(text: object) -> str:
    """`text`, in which no line can end between a number and its percent sign."""
    return str(text).replace(" %", "\N{NO-BREAK SPACE}%")


_templates = Environment(
    loader=PackageLoader("eddss_core"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals.update(plotly_js=get_plotlyjs, colours=style)
_templates.filters.update(
    chart=_chart,
    percent=wording.percent,
    money=wording.money,
    number=wording.number,
    count=wording.count,
    unbroken=unbroken,
)


def render(template: str, **values: object) -> str:
    """The template, filled in. A report extends base.html and defines the blocks `title` and `body`."""
    return _templates.get_template(template).render(values)


def table_html(table: pd.DataFrame) -> str:
    """A frame of texts as a plain table. Its headers may repeat."""
    return render("table.html", table=table)
