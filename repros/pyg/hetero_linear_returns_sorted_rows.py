"""With pyg-lib, `HeteroLinear` returns its rows sorted by type, and cannot be lazy.

It sorts the rows for `segment_matmul`, and never puts them back. That path makes its one weight at once.
"""

import torch
from torch_geometric import nn

from gnnrepro import Bug, Raises, WrongValue
from gnnrepro.harness import assert_close, assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#6198",
    symptoms=[
        WrongValue(on={"torch-geometric": "==2.2.*", "pyg-lib": ""}),
        Raises(
            "RuntimeError", r"negative dimension -1", on={"torch-geometric": "==2.2.*", "pyg-lib": ""}, label="lazy"
        ),
    ],
    workaround="Give it its input width, sort the rows by type yourself, and put them back.",
    apis=["torch_geometric.nn.HeteroLinear"],
    affects=["torch_geometric.nn.HeteroLinear", "torch_geometric.nn.HEATConv"],
    fix="pyg-team/pytorch_geometric#6198, in 2.3.0",
    requires={"torch-geometric": ">=2.2"},  # Until then a CPU never took this path.
    confirmed={"torch-geometric": "2.2.0", "pyg-lib": "0.4.0"},
    clean={"torch-geometric": "2.3.0 2.3.1 2.7.0"},
    only={"fp32": "Rows are only moved.", "full": "It takes no graph."},
)


def identity(cell):
    layer = cell.place(nn.HeteroLinear(1, 1, 2, bias=False))
    for weight in layer.parameters():
        torch.nn.init.ones_(weight)
    return layer


@BUG.xfail
def test_reported(cell):
    assert_close(identity(cell)(cell.tensor([[3], [5]]), cell.ids([1, 0])), [[3], [5]], cell)


@BUG.xfail("lazy")
def test_lazy(cell):
    assert_equal(list(cell.place(nn.HeteroLinear(-1, 4, 2))(cell.tensor([[3], [5]]), cell.ids([0, 1])).shape), [2, 4])


def test_workaround(cell):
    types, order = cell.ids([1, 0]).sort()
    assert_close(identity(cell)(cell.tensor([[3], [5]])[order], types)[order.argsort()], [[3], [5]], cell)
