"""`GraphConv`, `GATConv` and their like refuse a graph in which some node has no incoming edge.

Such a node would get no message, and so lose its own features.
"""

import dgl
from dgl.nn.pytorch import GraphConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="hengruizhang98/mvgrl#3",
    mistake=True,
    symptoms=[Raises("DGLError", r"There are 0-in-degree nodes in the graph", on={"dgl": ""})],
    workaround="Call `g = dgl.add_self_loop(g)`, on each graph before batching. Between two node types, pass "
    "`allow_zero_in_degree=True` to the layer.",
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def summed(g, cell):
    return GraphConv(1, 1, norm="none", weight=False, bias=False)(g, cell.tensor([[1], [3]]))


@BUG.xfail
def test_reported(cell):
    assert_close(summed(dgl.graph(([0], [1])), cell), [[1], [4]], cell)


def test_workaround(cell):
    assert_close(summed(dgl.add_self_loop(dgl.graph(([0], [1]))), cell), [[1], [4]], cell)
