"""The self loops from `add_self_loop` get edge features of 1, where they got 0, so weights and edge types change.

DGL 0.9.1 added `fill_data`, with a default of 1, here and to `AddSelfLoop`.
"""

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#4261",
    on_purpose=True,
    severity="high",
    symptoms=[WrongValue(on={"dgl": ">=0.9.1"})],
    workaround="Pass `fill_data=0`. `dgl.add_edges(g, g.nodes(), g.nodes())` fills with zeros on every release.",
    apis=["dgl.add_self_loop"],
    requires={"dgl": ">=0.5"},
    affects=["dgl.add_self_loop", "dgl.DGLGraph.add_self_loop", "dgl.AddSelfLoop"],
    triggers=[
        Trigger(
            ["dgl.add_self_loop", "dgl.DGLGraph.add_self_loop", "dgl.AddSelfLoop"],
            "not given(fill_data)",
            data="the graph has edge features",
            on_upgrade=True,
        )
    ],
    confirmed={"dgl": "0.9.1 1.0.4 1.1.3 2.3.0"},
    clean={"dgl": "0.5.3 0.6.0 0.9.0"},
)


GRAPH = Graph(2, [(0, 1)], w=[3])


@BUG.xfail
def test_reported(cell):
    g, graph = on_dgl.loaded(GRAPH, cell)
    assert_close(dgl.add_self_loop(g).edata["w"], graph.w + [0] * graph.num_nodes, cell)


@given_graphs(GRAPH)
def test_workaround(cell, graph):
    g, graph = on_dgl.loaded(graph, cell)
    assert_close(dgl.add_edges(g, g.nodes(), g.nodes()).edata["w"], graph.w + [0] * graph.num_nodes, cell)
