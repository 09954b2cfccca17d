"""Backward through the `max` or `min` of edge features fails on a graph or block without edges.

Every node's winning edge is then given as edge 0, and the gradient is scattered to it.
"""

import dgl.function as fn

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, given_graphs, meets, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError", r"index 0 is out of bounds for dimension \d with size 0", on={"dgl": ">=0.5"}, cells=["cpu"]
        ),
        Raises("RuntimeError", r"device-side assert triggered", on={"dgl": ">=0.5"}, cells=["cuda"]),
    ],
    severity="low",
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
    triggers=[
        Trigger(
            ["dgl.function.max", "dgl.function.min", "dgl.ops.copy_e_max", "dgl.ops.copy_e_min"],
            data="edge features are reduced on a graph or block without edges",
        ),
        Trigger("dgl.nn.EdgeConv", data="a graph or block has no edges"),
        Trigger(["dgl.nn.GMMConv", "dgl.nn.NNConv"], "aggregator_type == 'max'", data="a graph or block has no edges"),
    ],
    confirmed={"dgl": "0.6.0 0.6.1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)

REPORTED = Graph(2, [])


def check(graph, cell, reducer_for):
    def layer(g):
        g.update_all(fn.copy_e("w", "m"), reducer_for(g)("m", "out"))
        return g.dstdata["out"]

    w = cell.tensor(range(len(graph.edges)), requires_grad=True)  # The last edge into a node wins.
    on_dgl.per_node(layer, graph, cell, w=w).sum().backward()
    assert_equal(w.grad, [v not in graph.dst[edge + 1 :] for edge, v in enumerate(graph.dst)], "the gradient")


@BUG.xfail
@meets("update_all_skips_edgeless")
def test_reported(cell):
    check(REPORTED, cell, lambda g: fn.max)


@BUG.xfail(when=lambda graph: 0 in graph.in_degrees)
@meets("update_all_skips_edgeless")
@meets("max_scalar_backward")
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, lambda g: fn.max)


@meets("update_all_skips_edgeless")
@meets("max_scalar_backward")
@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, lambda g: fn.max if g.number_of_edges() else fn.sum)
