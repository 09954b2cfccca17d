"""`GATConv` refuses features that do not have exactly two dimensions.

Some layers take `[batch, nodes, features]` over one shared graph, and the attention layers do not.
"""

from torch_geometric.data import Batch, Data
from torch_geometric.nn import GATConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#2844",
    related=["pyg-team/pytorch_geometric#3529"],
    mistake=True,
    symptoms=[
        Raises("AssertionError", r"Static graphs not supported in", on={"torch-geometric": ""}),
        Raises(
            "AssertionError", r"^assert x(_l|\[0\])?\.dim\(\) == 2", through=["gatv2_conv"], on={"torch-geometric": ""}
        ),
    ],
    workaround="Make one `Data` of each sample and join them with `Batch.from_data_list`. For a flat `x`, use "
    "`x.view(-1, 1)`.",
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)

SAMPLES, EDGES = [[[1], [3]], [[5], [7]]], [[0, 1], [1, 0]]


def attended(x, edge_index, cell):
    return on_pyg.with_unit_weights(GATConv(1, 1), cell)(x, edge_index).view(2, 2)


@BUG.xfail
def test_reported(cell):
    assert_close(attended(cell.tensor(SAMPLES), cell.ids(EDGES), cell), [[2, 2], [6, 6]], cell)


def test_workaround(cell):
    batch = Batch.from_data_list([Data(x=x, edge_index=cell.ids(EDGES)) for x in cell.tensor(SAMPLES)])
    assert_close(attended(batch.x, batch.edge_index, cell), [[2, 2], [6, 6]], cell)
