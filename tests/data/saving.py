"""Files as other programs save them. The writers here share no code with the reader."""

import csv
import io
from datetime import datetime

import openpyxl
import pandas as pd
import xlwt
from odf import opendocument, table, text

from eddss_core import read_table
from eddss_core.data.findings import Source


class Percent(float):
    """A cell that holds a share and shows it as a percentage."""


def read(content, **options):
    return read_table(io.BytesIO(content.encode() if isinstance(content, str) else content), **options)


def column(*cells, header="value", **options):
    """The values that a column of these cells is read as; None where one is missing."""
    rows = [["name", header, "place"], *([f"x{row}", cell, "here"] for row, cell in enumerate(cells))]
    return [None if pd.isna(value) else value for value in read(as_csv(rows), **options)[header]]


def remarks(claims):
    return [str(finding) for finding in Source.of(claims).findings]


def as_csv(rows, delimiter=",", encoding="utf-8", line_end="\n", quoting=csv.QUOTE_MINIMAL):
    content = io.StringIO(newline="")
    csv.writer(content, delimiter=delimiter, lineterminator=line_end, quoting=quoting).writerows(rows)
    return content.getvalue().encode(encoding)


def as_xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row, at, value in _cells(rows):
            cell = sheet.cell(row + 1, at + 1, value)
            if isinstance(value, Percent):
                cell.number_format = "0%"
    return _saved(book)


def as_xls(**sheets):
    book = xlwt.Workbook()
    formats = {Percent: "0%", datetime: "YYYY-MM-DD"}
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for row, at, value in _cells(rows):
            sheet.write(row, at, value, xlwt.easyxf(num_format_str=formats.get(type(value), "General")))
    return _saved(book)


def as_ods(**sheets):
    book = opendocument.OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        book.spreadsheet.addElement(sheet := table.Table(name=name))
        for values in rows:
            sheet.addElement(row := table.TableRow())
            for value in values or [None]:
                row.addElement(_ods_cell(value))
    return _saved(book)


WORKBOOKS = [as_xlsx, as_xls, as_ods]


def _ods_cell(value):
    if value is None:
        return table.TableCell()
    if isinstance(value, datetime):
        return table.TableCell(valuetype="date", datevalue=value.isoformat())
    if isinstance(value, str):
        cell = table.TableCell(valuetype="string")
        cell.addElement(text.P(text=value))
        return cell
    return table.TableCell(valuetype="percentage" if isinstance(value, Percent) else "float", value=value)


def _cells(rows):
    return [
        (row, at, value)
        for row, cells in enumerate(rows)
        for at, value in enumerate(cells)
        if value is not None
    ]


def _saved(book):
    book.save(content := io.BytesIO())
    return content.getvalue()
