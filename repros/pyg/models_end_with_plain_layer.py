"""`GCN`, `GraphSAGE`, `GIN`, `GAT` and `PNA` give other outputs: no activation or linear layer comes last.

PyG 2.0.4 changed the default of `jk` from "last" to None, with which the last convolution gives the output itself.
With `out_channels` that was so in 2.0.3 already.
"""

from torch_geometric import nn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#4042",
    related=["pyg-team/pytorch_geometric#3572"],
    on_purpose=True,
    severity="high",
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.0.4"}, label="activation"),
        WrongValue(on={"torch-geometric": ">=2.0.3"}, label="out_channels"),
    ],
    workaround='Pass `jk="last"` with `out_channels`, or follow the model with the activation yourself.',
    apis=["torch_geometric.nn.GraphSAGE"],
    affects=[
        "torch_geometric.nn.GCN",
        "torch_geometric.nn.GraphSAGE",
        "torch_geometric.nn.GIN",
        "torch_geometric.nn.GAT",
        "torch_geometric.nn.PNA",
    ],
    triggers=[
        Trigger(
            [
                "torch_geometric.nn.GCN",
                "torch_geometric.nn.GraphSAGE",
                "torch_geometric.nn.GIN",
                "torch_geometric.nn.GAT",
                "torch_geometric.nn.PNA",
            ],
            "not given(jk)",
            label="activation",
            on_upgrade=True,
        ),
        Trigger(
            [
                "torch_geometric.nn.GCN",
                "torch_geometric.nn.GraphSAGE",
                "torch_geometric.nn.GIN",
                "torch_geometric.nn.GAT",
                "torch_geometric.nn.PNA",
            ],
            "not given(jk) and out_channels is not None",
            label="out_channels",
            on_upgrade=True,
        ),
    ],
    confirmed={"torch-geometric": "2.0.3 2.1.0.post1 2.2.0 2.3.0 2.3.1 2.4.0 2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.1 2.0.2"},
)


GRAPH = Graph(2, [(0, 1)], x=[[1, -2], [3, 1]])
RECTIFIED_SUMS = [[1, 0], [4, 0]]


def outputs(model, cell):
    model = on_pyg.with_unit_weights(model, cell)
    return on_pyg.per_node(lambda data: model(data.x, data.edge_index), GRAPH, cell)


@BUG.xfail("activation")
def test_reported(cell):
    assert_close(outputs(nn.GraphSAGE(2, 2, num_layers=1), cell), RECTIFIED_SUMS, cell)


@BUG.xfail("out_channels")
def test_with_out_channels(cell):
    assert_close(outputs(nn.GraphSAGE(2, 2, num_layers=1, out_channels=2), cell), RECTIFIED_SUMS, cell)


def test_workaround(cell):
    """The call stays: the activation follows it."""
    assert_close(outputs(nn.GraphSAGE(2, 2, num_layers=1), cell).relu(), RECTIFIED_SUMS, cell)
