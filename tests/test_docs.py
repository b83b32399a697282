"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

from eddss_core.data.sample import sample_claims
from eddss_core.plain import to_toml

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[name].read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("name", [name for name in PAGES if blocks(name, "python")])
def test_python_examples_run(name, schema, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sample_claims(1000, 20).to_csv("claims.csv", index=False)
    Path("schema.toml").write_text(to_toml(schema), encoding="utf-8")
    names = {}
    for block in blocks(name, "python"):
        exec(compile(block, name, "exec"), names)
    assert set(names) > {"__builtins__"}


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_files(name):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", re.sub(r"`[^`\n]*`", "", PAGES[name].read_text("utf-8")))
    assert [link for link in links if not (PAGES[name].parent / link).exists()] == []
