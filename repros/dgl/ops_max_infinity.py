"""`dgl.ops.copy_u_max` gives -inf to a node without messages, though its documentation promises 0.

The fix for `multi_update_all` (dmlc/dgl#3581) moved the replacement of infinities from the operators to `update_all`.
`pull` was left without it too.
"""

import dgl
import dgl.function as fn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.8"})],
    workaround="Set the rows of nodes without in-edges to 0, or use update_all.",
    severity="medium",
    apis=["dgl.ops.copy_u_max"],
    affects=[
        "dgl.ops.copy_u_max",
        "dgl.DGLGraph.pull",
        "dgl.DGLGraph.push",
        "dgl.DGLGraph.send_and_recv",
        "dgl.ops.copy_e_min",
    ],
    triggers=[
        Trigger(
            ["dgl.ops.copy_u_max", "dgl.ops.copy_u_min", "dgl.ops.copy_e_max", "dgl.ops.copy_e_min"],
            data="a node has no in-edges",
        ),
        Trigger(
            "dgl.DGLGraph.pull",
            data="it reduces with max or min at a node without in-edges",
            beside=["dgl.function.max", "dgl.function.min"],
        ),
    ],
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
    clean={"dgl": "0.5.3 0.6.0 0.6.1"},
)

REPORTED = Graph(4, [(0, 1), (2, 3)], x=[[1], [2], [3], [4]])


def maxima(g):
    return dgl.ops.copy_u_max(g, g.srcdata["x"])


@BUG.xfail
def test_reported(cell):
    assert_close(on_dgl.per_node(maxima, REPORTED, cell), [[0], [1], [0], [3]], cell)


@BUG.xfail
def test_pull(cell):
    g, graph = on_dgl.loaded(REPORTED, cell)
    g.pull(g.nodes(), fn.copy_u("x", "m"), fn.max("m", "out"))
    assert_close(g.ndata["out"], graph.reduced(max), cell)


@BUG.xfail(when=lambda graph: 0 in graph.in_degrees)
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    assert_close(on_dgl.per_node(maxima, graph, cell), graph.reduced(max), cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    out = on_dgl.per_node(lambda g: maxima(g).masked_fill(g.in_degrees()[:, None] == 0, 0), graph, cell)
    assert_close(out, graph.reduced(max), cell)
