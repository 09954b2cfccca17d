"""Backward through the `max` or `min` of edge features fails on a graph or block without edges.

Every node's winning edge is then given as edge 0, and the gradient is scattered to it.
"""

import dgl.function as fn

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_equal, meets, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("RuntimeError", r"index 0 is out of bounds for dimension \d with size 0", on={"dgl": ">=0.5"})],
    workaround="Use the sum where there is no edge: both give zeros.",
    apis=["dgl.function.max", "dgl.ops.gspmm"],
    affects=[
        "dgl.function.max",
        "dgl.ops.gspmm",
        "dgl.DGLGraph.multi_update_all",
        "dgl.DGLGraph.pull",
        "dgl.DGLGraph.push",
        "dgl.DGLGraph.send_and_recv",
        "dgl.DGLGraph.update_all",
        "dgl.add_self_loop",
        "dgl.function",
        "dgl.nn.pytorch.EdgeConv",
        "dgl.nn.pytorch.GMMConv",
        "dgl.nn.pytorch.NNConv",
        "dgl.nn.pytorch.SAGEConv",
        "dgl.ops.copy_e_min",
        "dgl.ops.copy_u_max",
    ],
    only={"fp32": "Precision plays no part."},
    confirmed={"dgl": "0.6.0 0.6.1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


def gradient(cell, reduce):
    def layer(g):
        g.update_all(fn.copy_e("w", "m"), reduce("m", "out"))
        return g.dstdata["out"]

    w = cell.tensor([], requires_grad=True)
    on_dgl.per_node(layer, Graph(2, []), cell, w=w).sum().backward()
    return w.grad


@BUG.xfail
@meets("update_all_skips_edgeless")
def test_reported(cell):
    assert_equal(gradient(cell, fn.max), [], "the gradient")


@meets("update_all_skips_edgeless")
def test_workaround(cell):
    assert_equal(gradient(cell, fn.sum), [], "the gradient")
