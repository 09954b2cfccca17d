"""`GCN2Conv` adds 1 to every output, and never trains its bias.

The layer adds the constructor's flag, `True`, in place of the parameter. With `bias=False` it cannot be built at all.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, assert_equal, given_graphs, meets, on_dgl, only

BUG = Bug(
    source="dmlc/dgl#4303",
    symptoms=[
        WrongValue(on={"dgl": ">=0.7,<0.9.1"}),
        Raises("AttributeError", r"no attribute 'zero_'", on={"dgl": ">=0.7,<0.9.1"}, label="no bias"),
    ],
    severity="high",
    workaround="Subtract the layer's output for zero inputs, add conv.bias, and apply any activation after that.",
    apis=["dgl.nn.GCN2Conv"],
    affects=["dgl.nn.GCN2Conv", "dgl.nn.pytorch.GCN2Conv"],
    triggers=[Trigger("dgl.nn.GCN2Conv", "bias == True"), Trigger("dgl.nn.GCN2Conv", "bias == False", label="no bias")],
    fix="dmlc/dgl#4310",
    confirmed={"dgl": "0.8.0.post1 0.9.0"},
    clean={"dgl": "0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


def check(graph, cell, apply=lambda conv, g, x: conv(g, x, x)):
    conv = cell.place(dgl.nn.GCN2Conv(2, layer=1, alpha=1, lambda_=0, allow_zero_in_degree=True))  # Gives x + bias.
    g, graph = on_dgl.loaded(graph, cell)
    out = apply(conv, g, g.ndata["x"])
    out.sum().backward()
    assert_close((out, conv.bias.grad), (graph.x, [graph.num_nodes] * 2), cell, "the output, with the bias's gradient,")


@BUG.xfail
@meets("graph_conv_float32_norm")
def test_reported(cell):
    check(Graph(2, [(0, 1), (1, 0)], x=[[0, 0], [0, 0]]), cell)


@BUG.xfail(when=lambda graph: True)
@meets("graph_conv_float32_norm")
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell)


@BUG.xfail("no bias")
@only(fp32="Not computed: the constructor fails.", full="Not computed: the constructor fails.")
def test_without_a_bias(cell):
    assert_equal(cell.place(dgl.nn.GCN2Conv(2, layer=1, bias=False)).bias is None, True, "whether it has no bias")


@meets("graph_conv_float32_norm")
@given_graphs()
def test_workaround(cell, graph):
    """The call stays: its result is mended."""
    check(graph, cell, lambda conv, g, x: conv(g, x, x) - conv(g, 0 * x, 0 * x) + conv.bias)
