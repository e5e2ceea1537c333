"""The docs' links lead somewhere, and their Python examples run."""

import json
import re
import sys
from pathlib import Path
from types import ModuleType
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt
from scripted import Scripted

import qera_desktop
from qera_desktop import Assistant
from qera_desktop.importers import registry

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("benchmarks/**/README.md")])
PAGES.append(ROOT / "models" / "README.md")
PYTHON_PAGE = ROOT / "docs" / "reference" / "python.md"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    return [address for each in inline if (address := each.attrGet("href") or each.attrGet("src"))]


def anchors(page):
    """As GitHub makes them from the headings."""
    parsed = tokens(page)
    headings = (parsed[place + 1].content for place, token in enumerate(parsed) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    address = urlsplit(link)
    if address.scheme:
        return True
    target = page.parent / unquote(address.path) if address.path else page
    return target.exists() and (not address.fragment or unquote(address.fragment) in anchors(target))


def examples(page):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info == "python"]


@each_page
def test_every_relative_link_and_anchor_resolves(page):
    assert [link for link in links(page) if not resolves(page, link)] == []


def test_the_readme_leads_to_every_page():
    linked = {ROOT / urlsplit(link).path for link in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/**/*.md")) - linked == set()


@pytest.mark.parametrize("page", [ROOT / "README.md", PYTHON_PAGE], ids=lambda page: page.name)
def test_the_python_examples_run_in_order(page, tmp_path, monkeypatch):
    def with_scripted_model(home=None, model=None):
        assistant = Assistant(home, Scripted())
        monkeypatch.setattr(assistant.models, "get", lambda name: None)
        return assistant

    monkeypatch.setattr(qera_desktop, "Assistant", with_scripted_model)
    monkeypatch.chdir(tmp_path)
    assert examples(page)
    for example in examples(page):
        exec(example, {})


def test_the_example_format_imports_a_file(tmp_path, monkeypatch):
    [example] = [each for each in examples(PYTHON_PAGE) if "def recognise" in each]
    module = ModuleType("qera_desktop.importers.walks")
    exec(example, vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setattr(registry, "FORMATS", ("walks", *registry.FORMATS))
    path = tmp_path / "walks.json"
    path.write_text(json.dumps({"walks": [{"start": "2026-03-01T09:00", "steps": 4200}, {"steps": 1}]}))

    with Assistant() as assistant:
        [imported] = assistant.import_paths([path]).imported

    assert (imported.source.format, imported.added, len(imported.skipped)) == ("walks", 1, 1)
