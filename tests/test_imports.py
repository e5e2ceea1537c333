import re
from graphlib import TopologicalSorter
from pathlib import Path
from pkgutil import resolve_name

import grimp
import pytest

_PYTHON_REFERENCE = (Path(__file__).parent.parent / "docs" / "reference" / "python.md").read_text(encoding="utf-8")


def test_no_modules_import_each_other_in_a_circle():
    """Imports inside functions and for type checking count too. The error names the circle."""
    graph = grimp.build_graph("qera_desktop", cache_dir=None)
    TopologicalSorter({module: graph.find_modules_directly_imported_by(module) for module in graph.modules}).prepare()


@pytest.mark.parametrize(
    "name",
    [
        *sorted(set(re.findall(r"qera_desktop(?:\.\w+)+", _PYTHON_REFERENCE))),
        *(f"qera_desktop.importers.job.{name}" for name in ("File", "Job", "NewRecord", "NewSource")),
        *(
            f"qera_desktop.importers.json_streams.{name}"
            for name in ("Cursor", "expected_shape", "json_items", "load_json")
        ),
        "qera_desktop.importers.html_text.parse_html",
        "qera_desktop.importers.values.dates.Dates",
        "qera_desktop.importers.xml_streams.XmlStream",
        "qera_desktop.records.Column",
    ],
)
def test_documented_names_can_be_imported(name):
    assert resolve_name(name)
