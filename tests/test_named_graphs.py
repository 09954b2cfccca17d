"""The graphs of fixtures/graphs.json: each is used, drawn as it is, and spelled out in an exported script."""

import runpy

import pytest

from gnnrepro.harness import named_graph
from gnnrepro.harness.named_graphs import named_case
from gnnrepro.model.errors import CannotTell
from gnnrepro.model.graph_fixtures import graph_fixtures
from gnnrepro.model.suite import PACKAGE, ROOT
from gnnrepro.runner.export.fixture_files import with_named_graphs


def test_the_docs_draw_the_graphs_as_they_are():
    docs = ROOT / "docs"
    paths = [docs / "graphs.md", *docs.glob("graphs/*")]
    found = {path.relative_to(docs).as_posix(): path.read_text(encoding="utf-8") for path in paths}
    assert found == runpy.run_path(docs / "draw_graphs.py")["files"](), "run `python docs/draw_graphs.py`"


def test_each_is_used_and_says_what_for():
    folders = (PACKAGE / "harness", ROOT / "properties", ROOT / "repros")
    code = "".join(path.read_text(encoding="utf-8") for folder in folders for path in folder.rglob("*.py"))
    for name, fields in graph_fixtures().items():
        assert fields["for"].endswith(".") and (f'named_graph("{name}")' in code or f'named_case("{name}")' in code)


def test_a_name_gives_its_graph():
    assert named_graph("ties below zero").reduced(max) == [[-4, 0], [-4, 0], [-1, -2]]
    assert named_graph("a wheel with types").w["b", "u", "a"] == [1, 1, 3, 0]
    assert named_case("a hub").in_degrees[0] == 2000
    with pytest.raises(ValueError, match="has no graph `absent`"):
        named_graph("absent")


def test_a_script_holds_the_graph_itself():
    assert with_named_graphs('A = [named_graph("one edge")]') == "A = [Graph(3, [(1, 0)])]"
    with pytest.raises(CannotTell, match="spelled out"):
        with_named_graphs("A = named_graph(name)")
