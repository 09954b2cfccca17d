"""`model(x, edge_index, edge_weight)` fails on `GCN`, and so do positional edge features on `GAT` and `PNA`.

From PyG 2.1 to 2.3 these models take everything after `edge_index` by keyword alone.
"""

from torch_geometric import nn

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#5091",
    on_purpose=True,
    severity="low",
    symptoms=[
        Raises(
            "TypeError",
            r"(^|BasicGNN\.)forward\(\) takes 3 positional arguments but 4 were given",
            through=["BasicGNN", "edge_weight", "edge_attr"],
            on={"torch-geometric": ">=2.1,<2.4"},
        )
    ],
    workaround="Pass it by keyword: `edge_weight=...` or `edge_attr=...`.",
    apis=["torch_geometric.nn.GCN"],
    affects=["torch_geometric.nn.GCN", "torch_geometric.nn.GAT", "torch_geometric.nn.PNA"],
    fix="pyg-team/pytorch_geometric#7865, in 2.4.0",
    triggers=[
        Trigger(["torch_geometric.nn.GCN", "torch_geometric.nn.GAT", "torch_geometric.nn.PNA"], "given(call.arg3)")
    ],
    only={
        "fp32": "Not computed: the signature refuses the call.",
        "full": "Not computed: the signature refuses the call.",
    },
    confirmed={"torch-geometric": "2.1.0.post1 2.2.0 2.3.0 2.3.1"},
    clean={"torch-geometric": "2.0.1 2.0.2 2.0.3 2.4.0 2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


GRAPH = Graph(2, [(0, 1)], x=[[1, 2], [3, 4]], w=[2])
RIGHT = [[0, 0], [2, 4]]


@BUG.xfail
def test_reported(cell):
    model, data = nn.GCN(2, 2, num_layers=1, normalize=False), on_pyg.whole(GRAPH, cell)
    on_pyg.with_unit_weights(model, cell)
    assert_close(model(data.x, data.edge_index, data.w), RIGHT, cell)


def test_workaround(cell):
    model, data = nn.GCN(2, 2, num_layers=1, normalize=False), on_pyg.whole(GRAPH, cell)
    on_pyg.with_unit_weights(model, cell)
    assert_close(model(data.x, data.edge_index, edge_weight=data.w), RIGHT, cell)
