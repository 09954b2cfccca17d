"""`conv(x, edge_index, size)` fails on `GATConv`, which takes the size for edge features.

PyG 2.0.2 put `edge_attr` before `size`, and `GATv2Conv` followed in 2.0.3.
"""

from torch_geometric.nn import GATConv

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#3078",
    on_purpose=True,
    severity="low",
    symptoms=[
        Raises(
            "TypeError",
            r"only integer tensors of a single element can be converted to an index",
            through=["remove_self_loops"],
            on={"torch-geometric": ">=2.0.2"},
        )
    ],
    workaround="Pass `size` and `return_attention_weights` by keyword. `GATv2Conv` needs no size.",
    apis=["torch_geometric.nn.GATConv"],
    related=["pyg-team/pytorch_geometric#3421"],
    triggers=[
        Trigger("torch_geometric.nn.GATConv", "given(call.arg3)", data="the third argument is a size", on_upgrade=True)
    ],
    only={
        "fp32": "Not computed: the argument goes to another parameter.",
        "full": "Not computed: the argument goes to another parameter.",
    },
    confirmed={
        "torch-geometric": "2.0.2 2.0.3 2.0.4 2.1.0.post1 2.2.0 2.3.0 2.3.1 2.4.0 2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"
    },
    clean={"torch-geometric": "2.0.1"},
)


X, EDGES, RIGHT = [[1, 2], [3, 4]], [[1, 0], [0, 0]], [[2, 3]]


@BUG.xfail
def test_reported(cell):
    conv, x = GATConv(2, 2), cell.tensor(X)
    on_pyg.with_unit_weights(conv, cell)
    assert_close(conv((x, x[:1]), cell.ids(EDGES), (2, 1)), RIGHT, cell)


def test_workaround(cell):
    conv, x = GATConv(2, 2), cell.tensor(X)
    on_pyg.with_unit_weights(conv, cell)
    assert_close(conv((x, x[:1]), cell.ids(EDGES), size=(2, 1)), RIGHT, cell)
