"""`edges(order="srcdst")` sorts by source only, and not by destination as documented.

The edges are read from a CSR matrix whose rows have not been sorted.
"""

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#1633",
    symptoms=[WrongValue(on={"dgl": ">=0.4,<0.5"})],
    workaround="Sort the pairs yourself.",
    severity="medium",
    apis=["dgl.graph", "dgl.DGLGraph.all_edges"],
    triggers=[
        Trigger(
            ["dgl.DGLGraph.edges", "dgl.DGLGraph.all_edges"],
            "order == 'srcdst'",
            data="a node's out-edges were not added in the order of their destinations",
        )
    ],
    fix="dmlc/dgl#1677",
    only={"fp32": "No floats: it returns the ends of the edges."},
    confirmed={"dgl": "0.4.1 0.4.2 0.4.3.post2"},
    clean={"dgl": "0.5.3 0.6.0 0.6.1 0.8.0.post1 0.9.0 0.9.1 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)

REPORTED = Graph(3, [(0, 2), (1, 2), (0, 1), (0, 1), (2, 1)])


def check(graph, cell, arrange=list):
    for g in on_dgl.blocks(graph, cell) if cell.sampled else [dgl.graph((cell.ids(graph.src), cell.ids(graph.dst)))]:
        u, v = g.all_edges(order="srcdst")
        assert_equal(arrange(zip(u.tolist(), v.tolist())), sorted(on_dgl.edge_list(g, order="eid")))


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail(when=lambda graph: sorted(graph.edges, key=lambda edge: edge[0]) != sorted(graph.edges))
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    """The call stays: its result is sorted."""
    check(graph, cell, sorted)
