"""What reaches `propagate` in the place of `edge_index` is not a tensor.

The message speaks of shapes and dtypes, but it is raised for `None`, a list, a NumPy array, a dict or a string.
"""

from torch_geometric.nn import SAGEConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#3443",
    related=["pyg-team/pytorch_geometric#6392", "lcosmo/DGM_pytorch#6"],
    mistake=True,
    symptoms=[Raises("ValueError", r"MessagePassing\.propagate`? only supports", on={"torch-geometric": ""})],
    workaround="Print `type(edge_index)` just before the layer, and pass a tensor of int64 with two rows.",
    causes={
        "It is a list or a NumPy array": "`torch.is_tensor(edge_index)`",
        "`ToSparseTensor` moved the edges to `adj_t`, or a key is misspelt": "`data.edge_index is not None`",
        "Old code calls `propagate(self.aggr, edge_index, ...)`": "`edge_index` is its first argument",
        "A layer for one type gets `edge_index_dict`": "the model went through `to_hetero` or `HeteroConv`",
    },
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)

EDGES = [[0, 1], [1, 0]]


def convolved(edge_index, cell):
    return on_pyg.with_unit_weights(SAGEConv(1, 1), cell)(cell.tensor([[1], [3]]), edge_index)


@BUG.xfail
def test_reported(cell):
    assert_close(convolved(EDGES, cell), [[4], [4]], cell)


def test_workaround(cell):
    assert_close(convolved(cell.ids(EDGES), cell), [[4], [4]], cell)
