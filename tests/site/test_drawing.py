"""Failing inputs as pictures."""

import pytest

from gnnrepro.harness.graphs import Graph, HeteroGraph
from gnnrepro.runner.site.pictures import draw

EDGES = [(0, 1), (0, 1), (1, 0), (2, 2), (2, 2)]


@pytest.mark.parametrize("text", [repr(Graph(4, EDGES)), f"Case(4, {EDGES}, features='ties', options={{}}, copies=50)"])
def test_loops_parallel_edges_and_isolated_nodes_can_all_be_seen(text):
    drawing = draw(text)
    assert drawing.caption == "4 nodes, 5 edges, 2 loops, 2 repeated edges, 1 isolated node"
    assert [dot.isolated for dot in drawing.dots] == [False, False, False, True]
    left, top, width, height = drawing.box
    places = [dot.at for dot in drawing.dots] + [curve.middle for curve in drawing.curves]
    assert all(left < place.real < left + width and top < place.imag < top + height for place in places)
    assert min(abs(a - b) for number, a in enumerate(places) for b in places[:number]) > 8
    for (_, destination), curve in zip(EDGES, drawing.curves, strict=True):
        dot, tip = drawing.dots[destination], complex(*map(float, curve.head.split()[0].split(",")))
        assert abs(tip - dot.at) == pytest.approx(dot.radius, abs=0.1)


def test_types_and_relations_are_named():
    edges = {("user", "buys", "item"): [(0, 0)] * 9, ("user", "rates", "item"): [(0, 0)]}
    drawing = draw(repr(HeteroGraph({"user": 2, "item": 1}, edges)))
    assert [(dot.kind, dot.isolated) for dot in drawing.dots] == [("user", False), ("user", True), ("item", False)]
    assert [curve.label for curve in drawing.curves] == ["buys \N{MULTIPLICATION SIGN}9", "rates"]
    assert drawing.caption == "3 nodes, 10 edges, 8 repeated edges, 1 isolated node"


def test_an_empty_graph_is_still_a_graph():
    assert draw("Graph(0, [])").caption == "0 nodes, 0 edges"


@pytest.mark.parametrize(
    "text",
    [
        *("", "300", "[1, 2]", "Graph(2, [(0, 1)", "Graph(2)", "Graph(2, [(0, 2)])", "Graph(2, [0])", "Graph(-1, [])"),
        *("Graph(2.5, [])", "Graph(1000000000000, [])", "HeteroGraph(2, [])", "Graph(len('ab'), [])"),
        pytest.param("-" * 50_000 + "1", id="deep"),
    ],
)
def test_anything_else_is_left_as_text(text):
    assert draw(text) is None
