"""`pull` gives nodes each other's results, unless their ids are given in rising order.

It computes a row for each node in sorted order, and writes those rows to the nodes in the order given.
"""

import dgl.function as fn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="dmlc/dgl#2497",
    symptoms=[WrongValue(on={"dgl": ">=0.5,<0.6"})],
    workaround="Sort the nodes.",
    apis=["dgl.DGLGraph.pull"],
    affects=["dgl.DGLGraph.pull", "dgl.DGLGraph.prop_nodes", "dgl.DGLGraph.push", "dgl.DGLGraph.send_and_recv"],
    fix="dmlc/dgl#2497",
    only={"fp32": "Rows are only misplaced.", "full": "It takes a whole graph."},
    confirmed={"dgl": "0.5.0 0.5.1 0.5.2 0.5.3"},
    clean={"dgl": "0.4 0.4.1 0.4.3.post2 0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)


def check(cell, nodes):
    g = on_dgl.whole(Graph(3, [(0, 1), (1, 2)], x=[[1], [2], [3]]), cell)
    g.pull(cell.ids(nodes), fn.copy_u("x", "m"), fn.sum("m", "out"))
    assert_close(g.ndata["out"], [[0], [1], [2]], cell)


@BUG.xfail
def test_reported(cell):
    check(cell, [2, 1])


def test_workaround(cell):
    check(cell, [1, 2])
