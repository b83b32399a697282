"""Files that are too large, damaged or of the wrong kind get a clear refusal, in little memory and time."""

import io
import json
import subprocess
import sys
import zipfile

import pandas as pd
import pytest

from tests.data.saving import as_csv, as_ods, as_xls, as_xlsx

pytest.importorskip("resource")

ROWS = [["name", "km", "rating"], *([f"n{row}", row, row % 3] for row in range(200))]
CAPPED = """
import contextlib, io, json, resource, sys
import eddss_core.model.fitting
from eddss_core.commands import main
resource.setrlimit(resource.RLIMIT_DATA, (3 << 29, 3 << 29))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for words in json.loads(sys.argv[1]):
    with contextlib.redirect_stderr(io.StringIO()) as said:
        print(json.dumps([main(words), said.getvalue()]), flush=True)
"""


def rezipped(content, name, change):
    """The archive with one member replaced by the pieces that `change` makes of it."""
    source, result = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
    with zipfile.ZipFile(result, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for member in source.namelist():
            with archive.open(member, "w") as file:
                file.writelines(change(source.read(member)) if member == name else [source.read(member)])
    return result.getvalue()


def in_xlsx(change):
    return rezipped(as_xlsx(Claims=ROWS), "xl/worksheets/sheet1.xml", change)


def repeated_in_ods(rows, columns):
    def change(xml):
        xml = xml.replace(b"<table:table-row", b'<table:table-row table:number-rows-repeated="%d"' % rows)
        return [
            xml.replace(
                b"<table:table-cell", b'<table:table-cell table:number-columns-repeated="%d"' % columns
            )
        ]

    return rezipped(as_ods(Claims=[[1]]), "content.xml", change)


def parquet(rows):
    return pd.DataFrame({"a": 1, "b": 2}, range(rows)).to_parquet()


FILES = {
    "empty": (lambda: b"", "this is empty"),
    "blank lines": (lambda: b"\n \n\n", "this is empty"),
    "only a header": (lambda: b"a,b,c\n", "no claims below it"),
    "one column": (lambda: b"name\nx\ny\n", "only one column"),
    "too many rows": (lambda: b"a,b\n" + b"1,2\n" * 2_000_001, "the limit is 2,000,000"),
    "too many rows, old line ends": (lambda: b"a,b\r" + b"1,2\r" * 2_000_001, "the limit is 2,000,000"),
    "too many rows of Parquet": (lambda: parquet(2_000_001), "the limit is 2,000,000"),
    "too many columns": (lambda: as_csv([[f"c{at}" for at in range(501)], range(501)]), "the limit is 500"),
    "one endless line": (lambda: b"a," * 20_000_000, "it is no header"),
    "too many levels": (
        lambda: as_csv([["km", "rating"], *([row, row] for row in range(31))]),
        "at most 30 levels",
    ),
    "cut in a row": (lambda: as_csv(ROWS)[:-5], "row 201: the file is cut off"),
    "cut in a quote": (lambda: as_csv(ROWS) + b'"n200,5,1\n', "row 202: a quotation mark is not closed"),
    "cut xlsx": (lambda: as_xlsx(Claims=ROWS)[:3000], "damaged or cut off"),
    "cut xls": (lambda: as_xls(Claims=ROWS)[:3000], "damaged or cut off"),
    "cut ods": (lambda: as_ods(Claims=ROWS)[:1000], "damaged or cut off"),
    "cut Parquet": (lambda: parquet(100)[:-20], "damaged or cut off"),
    "a picture": (lambda: b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "this is no table"),
    "a PDF": (lambda: b"%PDF-1.7\n1 0 obj, 2\n", "this is no table"),
    "JSON": (lambda: b'[{"a": 1, "b": 2}]', "this is no table"),
    "a web page": (lambda: b"<!DOCTYPE html><table></table>", "this is no table"),
    "unpacks too far": (lambda: in_xlsx(lambda xml: [xml, *[b" " * 10**6] * 501]), "the limit is 500 MB"),
    "a far cell": (
        lambda: in_xlsx(lambda xml: [xml.replace(b'r="C201"', b'r="XFD1048576"')]),
        "the limit is 20,000,000 cells",
    ),
    "an early far cell": (
        lambda: in_xlsx(lambda xml: [xml.replace(b'r="C100"', b'r="XFD1048576"')]),
        "the limit is 20,000,000 cells",
    ),
    "repeated cells": (lambda: repeated_in_ods(1_000_000, 90), "the limit is 20,000,000 cells"),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """The exit status and message of `eddss fit` on each file, from a process with 1.5 GB and a minute of CPU."""
    folder = tmp_path_factory.mktemp("limits")
    (folder / "model.eddss").write_text("earlier")
    for name, (content, _) in FILES.items():
        (folder / name).write_bytes(content())
    commands = [["fit", str(folder / name), "--out", str(folder / "model.eddss")] for name in FILES]
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, json.dumps(commands)], capture_output=True, text=True
    )
    assert (folder / "model.eddss").read_text() == "earlier"
    return dict(zip(FILES, map(json.loads, done.stdout.splitlines()), strict=False)), done.stderr


@pytest.mark.parametrize("name", FILES)
def test_the_refusal_names_the_file_and_the_cause(outcomes, name):
    finished, crash = outcomes
    assert name in finished, crash
    status, message = finished[name]
    assert status == 2
    assert name in message
    assert FILES[name][1] in message
