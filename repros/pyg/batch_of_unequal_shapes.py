"""Graphs cannot be batched, since one of their attributes differs in a dimension that is not joined.

PyG joins attributes along their first dimension, and those with "index" in their name along the last. Every other
dimension has to agree.
"""

from torch_geometric.data import Batch, Data

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#1713",
    related=["pyg-team/pytorch_geometric#786", "pyg-team/pytorch_geometric#8237"],
    mistake=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"Sizes of tensors must match except in dimension|Tensors must have same number of dimensions"
            r"|stack expects each tensor to be equal size",
            through=["collate", "from_data_list"],
            on={"torch-geometric": ""},
        )
    ],
    workaround="Print two graphs of the batch, and give the attribute that differs one shape: pad it, or transpose it.",
    causes={
        "The features differ in width": "`len({data.x.size(1) for data in dataset}) == 1`",
        "`edge_index` has one row for each edge": "`data.edge_index.size(0) == 2` for every graph",
        "An attribute is `[nodes, nodes]`": "it is stored flat, or as edges",
    },
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def batched(rows, cell):
    return Batch.from_data_list([Data(x=cell.tensor([row])) for row in rows]).x


@BUG.xfail
def test_reported(cell):
    assert_equal(batched([[1, 2], [3]], cell), [[1, 2], [3, 0]])


def test_workaround(cell):
    assert_equal(batched([[1, 2], [3, 0]], cell), [[1, 2], [3, 0]])
