"""`out, _ = conv(x, edge_index, return_attention_weights=False)` fails on `GATConv` and `GATv2Conv`.

Any bool used to give the pair. Since PyG 2.8 False gives the output alone, whose rows are then unpacked.
"""

from torch_geometric.nn import GATConv

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#10596",
    on_purpose=True,
    severity="low",
    symptoms=[
        Raises(
            "ValueError",
            r"too many values to unpack \(expected 2",
            through=["return_attention_weights"],
            on={"torch-geometric": ">=2.8"},
        )
    ],
    workaround="Leave the argument out, and do not unpack the result.",
    apis=["torch_geometric.nn.GATConv"],
    affects=["torch_geometric.nn.GATConv", "torch_geometric.nn.GATv2Conv"],
    triggers=[
        Trigger(
            ["torch_geometric.nn.GATConv", "torch_geometric.nn.GATv2Conv"],
            "call.return_attention_weights == False and call.unpacked == 2",
        )
    ],
    only={
        "fp32": "No floats: only the form of the result changed.",
        "full": "No graph: the form of the result depends only on the flag.",
    },
    confirmed={"torch-geometric": "2.8.1"},
    clean={"torch-geometric": "2.0.1 2.0.2 2.0.3 2.0.4 2.1.0.post1 2.2.0 2.3.0 2.3.1 2.4.0 2.5.0 2.5.3 2.6.1 2.7.0"},
)


GRAPH = Graph(3, [(0, 1)])


@BUG.xfail
def test_reported(cell):
    conv, data = GATConv(2, 2, add_self_loops=False), on_pyg.whole(GRAPH, cell)
    on_pyg.with_unit_weights(conv, cell)
    out, _ = conv(data.x, data.edge_index, return_attention_weights=False)
    assert_close(out, GRAPH.reduced(sum), cell)


def test_workaround(cell):
    conv, data = GATConv(2, 2, add_self_loops=False), on_pyg.whole(GRAPH, cell)
    on_pyg.with_unit_weights(conv, cell)
    assert_close(conv(data.x, data.edge_index), GRAPH.reduced(sum), cell)
