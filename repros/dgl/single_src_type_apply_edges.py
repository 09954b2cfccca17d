"""A built-in `apply_edges` over several relations fails when they all start from one node type.

With one source type, `srcdata` gives a tensor instead of a dict, and DGL still indexes it with the type's name.
"""

import dgl.function as fn

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import HeteroGraph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#6093",
    symptoms=[Raises("TypeError", r"invalid data type 'str'", on={"dgl": ">=0.8,<1.1.2"})],
    workaround="Call apply_edges for each relation.",
    severity="low",
    apis=["dgl.DGLGraph.apply_edges", "dgl.function.u_add_v"],
    triggers=[
        Trigger(
            "dgl.DGLGraph.apply_edges",
            "not given(etype)",
            data="its function is built in, and the graph's relations all start from one node type",
        )
    ],
    fix="dmlc/dgl#6093",
    requires={"dgl": ">=0.8"},
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1"},
    clean={"dgl": "1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)

AB, AC = ("a", "r", "b"), ("a", "s", "c")


def at_once(g):
    g.apply_edges(fn.u_add_v("x", "x", "out"))


def by_relation(g):
    g.apply_edges(fn.u_add_v("x", "x", "out"), etype=AB)
    g.apply_edges(fn.u_add_v("x", "x", "out"), etype=AC)


def check(edges, cell, apply):
    typed = HeteroGraph(dict.fromkeys("abc", 1 + max(map(max, edges))), {AB: edges[::2], AC: edges[1::2]})
    g, graph = on_dgl.loaded(typed, cell)  # Not a block, which has every node type among its sources.
    apply(g)
    right = {key: [graph.x["a"][u][0] + graph.x[key[2]][v][0] for u, v in graph.edges[key]] for key in (AB, AC)}
    assert_close({key: g.edges[key].data["out"][:, 0] for key in (AB, AC)}, right, cell)


@BUG.xfail
def test_reported(cell):
    check([(0, 0), (1, 0)], cell, at_once)


@BUG.xfail
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph.edges, cell, at_once)


@given_graphs(where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    check(graph.edges, cell, by_relation)
