"""A built-in `apply_edges` over several relations fails when they all start from one node type.

With one source type, `srcdata` gives a tensor instead of a dict, and DGL still indexes it with the type's name.
"""

import dgl.function as fn

from gnnrepro import Bug, Raises
from gnnrepro.harness import HeteroGraph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#6093",
    symptoms=[Raises("TypeError", r"invalid data type 'str'", on={"dgl": ">=0.8,<1.1.2"})],
    workaround="Call apply_edges for each relation.",
    apis=["dgl.DGLGraph.apply_edges", "dgl.function.u_add_v"],
    fix="dmlc/dgl#6093",
    only={"full": "A block has every node type among its sources."},
    requires={"dgl": ">=0.8"},
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1"},
    clean={"dgl": "1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)

AB, AC = ("a", "r", "b"), ("a", "s", "c")


def check(edges, cell, etypes):
    graph = HeteroGraph(dict.fromkeys("abc", 1 + max(map(max, edges))), {AB: edges[::2], AC: edges[1::2]})

    def layer(g):
        for etype in etypes:
            g.apply_edges(fn.u_add_v("x", "x", "out"), etype=etype)
        return {key: g.edges[key].data["out"][:, 0] for key in (AB, AC)}

    right = {key: [graph.x["a"][u][0] + graph.x[key[2]][v][0] for u, v in graph.edges[key]] for key in (AB, AC)}
    assert_close(on_dgl.per_edge(layer, graph, cell), right, cell)


@BUG.xfail
def test_reported(cell):
    check([(0, 0), (1, 0)], cell, etypes=[None])


@BUG.xfail
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph.edges, cell, etypes=[None])


@given_graphs(where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    check(graph.edges, cell, etypes=[AB, AC])
