"""`GATConv` fails on a dtype mismatch under autocast on a CPU.

Its linear layer gives bfloat16, while the attention comes out as float32. DGL casts operands for CUDA's autocast only.
"""

from statistics import mean

import dgl
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("DGLError", r"doesn't match edge features' data type", on={"dgl": ">=0.6"}, cells=["cpu-amp"])],
    severity="low",
    workaround="Turn autocast off around the layer.",
    apis=["dgl.nn.GATConv(allow_zero_in_degree)"],
    affects=[
        "dgl.nn.GATConv(allow_zero_in_degree)",
        "dgl.nn.pytorch.AGNNConv",
        "dgl.nn.pytorch.APPNPConv",
        "dgl.nn.pytorch.AtomicConv",
        "dgl.nn.pytorch.CFConv",
        "dgl.nn.pytorch.ChebConv",
        "dgl.nn.pytorch.DotGatConv",
        "dgl.nn.pytorch.EGATConv",
        "dgl.nn.pytorch.EGNNConv",
        "dgl.nn.pytorch.EdgeConv",
        "dgl.nn.pytorch.EdgeGATConv",
        "dgl.nn.pytorch.EdgeWeightNorm",
        "dgl.nn.pytorch.GATConv",
        "dgl.nn.pytorch.GATv2Conv",
        "dgl.nn.pytorch.GCN2Conv",
        "dgl.nn.pytorch.GINConv",
        "dgl.nn.pytorch.GINEConv",
        "dgl.nn.pytorch.GMMConv",
        "dgl.nn.pytorch.GatedGCNConv",
        "dgl.nn.pytorch.GatedGraphConv",
        "dgl.nn.pytorch.GraphConv",
        "dgl.nn.pytorch.HGTConv",
        "dgl.nn.pytorch.HeteroGraphConv",
        "dgl.nn.pytorch.LabelPropagation",
        "dgl.nn.pytorch.NNConv",
        "dgl.nn.pytorch.RelGraphConv",
        "dgl.nn.pytorch.SAGEConv",
        "dgl.nn.pytorch.SGConv",
        "dgl.nn.pytorch.TAGConv",
        "dgl.nn.pytorch.TWIRLSConv",
        "dgl.nn.pytorch.TWIRLSUnfoldingAndAttention",
        "dgl.nn.pytorch.TypedLinear",
        "dgl.nn.pytorch.WeightBasis",
    ],
    triggers=[
        Trigger(
            [
                "dgl.nn.GATConv",
                "dgl.nn.GATv2Conv",
                "dgl.nn.EGATConv",
                "dgl.nn.GMMConv",
                "dgl.nn.NNConv",
                "dgl.nn.TWIRLSConv",
            ],
            data="it runs under autocast on a CPU",
        ),
        Trigger(
            ["dgl.nn.GraphConv", "dgl.nn.SAGEConv"],
            "call.edge_weight is not None",
            data="it runs under autocast on a CPU",
        ),
    ],
    requires={"dgl": ">=0.6"},  # An older DGL does not compare the dtypes.
    confirmed={"dgl": "0.6.0 0.6.1 0.8.0.post1 0.9.0 0.9.1 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


def check(graph, cell):
    conv = cell.place(dgl.nn.GATConv(2, 2, num_heads=1, allow_zero_in_degree=True))
    conv.fc.weight.data.copy_(torch.eye(2))
    for attention in (conv.attn_l, conv.attn_r):
        torch.nn.init.zeros_(attention)  # All neighbours weigh the same.
    out = on_dgl.per_node(lambda g: conv(g, g.srcdata["x"])[:, 0], graph, cell)
    assert_close(out, graph.reduced(mean), cell, scale=4)


@BUG.xfail
def test_reported(cell):
    check(Graph(2, [(0, 1), (1, 0)]), cell)


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs()
def test_workaround(cell, graph):
    with cell.autocast(enabled=False):
        check(graph, cell)
