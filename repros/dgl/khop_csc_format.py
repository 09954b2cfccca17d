"""`khop_graph` and `khop_adj` fail on a graph that is held as CSC.

They ask for a SciPy matrix in whichever format the graph has, and that conversion knows only COO and CSR.
"""

import dgl

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_equal, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises("ValueError", r"unknown format", on={"dgl": ">=0.7"}),
        Raises("DGLError", r"unsupported adjacency matrix format: csc", on={"dgl": ">=0.5,<0.7"}),
    ],
    workaround='Pass g.formats("coo").',
    apis=["dgl.khop_graph", "dgl.khop_adj", "dgl.DGLGraph.formats"],
    affects=["dgl.khop_graph", "dgl.khop_adj", "dgl.DGLGraph.formats", "dgl.line_graph"],
    only={"fp32": "Precision plays no part.", "full": "It takes a whole graph."},
    confirmed={
        "dgl": "0.5.0 0.5.2 0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"
    },
)


def two_hops(cell, form):
    g = on_dgl.structure(Graph(3, [(0, 1), (1, 2)]), cell.device)
    return on_dgl.edge_list(dgl.khop_graph(g.formats(form), 2))


@BUG.xfail
def test_reported(cell):
    assert_equal(two_hops(cell, "csc"), [(0, 2)], "the edges")


def test_workaround(cell):
    assert_equal(two_hops(cell, "coo"), [(0, 2)], "the edges")
