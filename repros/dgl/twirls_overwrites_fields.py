"""`TWIRLSUnfoldingAndAttention` overwrites the edge field `w` and the node fields `h` and `deg` of its graph.

Unlike DGL's other layers, it opens no local scope.
"""

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, meets, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.7"})],
    workaround="Pass g.local_var(), or call it under g.local_scope().",
    severity="medium",
    apis=["dgl.nn.TWIRLSUnfoldingAndAttention"],
    affects=["dgl.nn.TWIRLSUnfoldingAndAttention", "dgl.nn.pytorch.TWIRLSUnfoldingAndAttention"],
    triggers=[
        Trigger(
            "dgl.nn.TWIRLSUnfoldingAndAttention",
            data="the graph has an edge field w, or a node field h or deg, that is read later",
        )
    ],
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(0, 1), (1, 0)], w=[2, 3])


def check(graph, cell, passed):
    g, graph = on_dgl.loaded(graph, cell)
    dgl.nn.TWIRLSUnfoldingAndAttention(2, alp=0, lam=1, prop_step=1)(passed(g), g.ndata["x"])
    assert_equal(g.edata["w"].flatten(), graph.w, "the caller's edge weights")


@BUG.xfail
@meets("appnp_float32_ones")
def test_reported(cell):
    check(REPORTED, cell, lambda g: g)


@BUG.xfail(when=lambda graph: set(graph.w) - {1})
@given_graphs()
@meets("appnp_float32_ones")
def test_any_graph(cell, graph):
    check(graph, cell, lambda g: g)


@given_graphs(REPORTED)
@meets("appnp_float32_ones")
def test_workaround(cell, graph):
    check(graph, cell, lambda g: g.local_var())
