"""`khop_graph` and `khop_adj` fail on a graph that is held as CSC.

They ask for a SciPy matrix in whichever format the graph has, and that conversion knows only COO and CSR.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises("ValueError", r"unknown format", on={"dgl": ">=0.7"}),
        Raises("DGLError", r"unsupported adjacency matrix format: csc", on={"dgl": ">=0.5,<0.7"}),
    ],
    severity="low",
    workaround='Pass g.formats("coo").',
    apis=["dgl.khop_graph", "dgl.khop_adj", "dgl.DGLGraph.formats"],
    affects=["dgl.khop_graph", "dgl.khop_adj", "dgl.DGLGraph.formats", "dgl.line_graph"],
    triggers=[Trigger(["dgl.khop_graph", "dgl.khop_adj"], data="the graph is held as CSC alone")],
    confirmed={
        "dgl": "0.5.0 0.5.2 0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"
    },
)

REPORTED = Graph(3, [(0, 1), (1, 2)])


def check(graph, cell, form):
    g, graph = on_dgl.loaded(graph, cell)
    out = dgl.khop_graph(g.formats(form), 2)
    paths = [(u, v) for u, middle in graph.edges for start, v in graph.edges if start == middle]
    assert_equal(sorted(on_dgl.edge_list(out)), sorted(paths), "the edges")
    assert_equal(out.ndata["x"], graph.x, "the features")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, "csc")


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, "csc")


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, "coo")
