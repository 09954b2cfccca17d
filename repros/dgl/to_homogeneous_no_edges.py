"""`to_homogeneous` fails on a graph in which no relation has edges. So does `g["a", :, "b"]`.

The fields to combine are read from the relations that have edges, and stay None.
"""

import dgl
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import HeteroGraph, assert_equal, given_hetero_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#7826",
    symptoms=[Raises("TypeError", r"'NoneType' has no len", on={"dgl": ">=0.7"})],
    workaround="Where there is no edge, build the graph from the number of nodes, and concatenate their features.",
    severity="low",
    apis=["dgl.to_homogeneous"],
    triggers=[Trigger("dgl.to_homogeneous", data="no relation has edges")],
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
    clean={"dgl": "0.6.0"},
)

REPORTED = HeteroGraph({"a": 1, "b": 1}, {("a", "s", "b"): [], ("b", "u", "a"): []})


def built_in(typed):
    return dgl.to_homogeneous(typed, ndata=["x"])


def guarded(typed):
    if typed.num_edges():
        return built_in(typed)
    g = dgl.graph(([], []), num_nodes=typed.num_nodes()).to(typed.device)
    g.ndata["x"] = torch.cat([typed.nodes[kind].data["x"] for kind in typed.ntypes])
    return g


def check(convert, graph, cell):
    typed, graph = on_dgl.loaded(graph, cell)
    g = convert(typed)
    assert_equal(g.num_edges(), sum(map(len, graph.edges.values())), "the number of edges")
    assert_equal(g.ndata["x"], [*graph.x["a"], *graph.x["b"]], "the features")


@BUG.xfail
def test_reported(cell):
    check(built_in, REPORTED, cell)


@BUG.xfail(when=lambda graph: not any(graph.edges.values()))
@given_hetero_graphs()
def test_any_graph(cell, graph):
    check(built_in, graph, cell)


@given_hetero_graphs(REPORTED)
def test_workaround(cell, graph):
    check(guarded, graph, cell)
