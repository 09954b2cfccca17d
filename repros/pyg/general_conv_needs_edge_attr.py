"""`GeneralConv` fails on an assertion unless it is given edge features, which are optional.

Its `message` declares them as a tensor, and the `propagate` that PyG generates holds it to that. PyG 2.5.2
fails to generate one.
"""

from torch_geometric.nn import GeneralConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#9530",
    related=["pyg-team/pytorch_geometric#9607"],
    symptoms=[Raises("AssertionError", r"edge_attr is not None", on={"torch-geometric": ">=2.5,<2.6,!=2.5.2"})],
    workaround="Give it a column of zeros, with `in_edge_channels=1`.",
    apis=["torch_geometric.nn.GeneralConv"],
    confirmed={"torch-geometric": "2.5.0 2.5.1 2.5.3"},
    requires={"torch-geometric": ">=2.3"},  # An older GeneralConv has other arguments.
    clean={"torch-geometric": "2.3.1 2.4.0 2.5.2 2.6.0 2.6.1 2.7.0 2.8.1"},
    only={"fp32": "It fails in any precision.", "full": "It does not depend on sampling."},
)


def convolve(conv, cell, *edge_attr):
    return on_pyg.with_unit_weights(conv, cell)(cell.tensor([[1], [2]]), cell.ids([[0], [1]]), *edge_attr)


@BUG.xfail
def test_reported(cell):
    assert_close(convolve(GeneralConv(1, 1, skip_linear=True), cell), [[1], [3]], cell)


def test_workaround(cell):
    assert_close(
        convolve(GeneralConv(1, 1, skip_linear=True, in_edge_channels=1), cell, cell.tensor([[0]])), [[1], [3]], cell
    )
