"""`HANConv` never reads a neighbour's features: each node gets its own back.

Its `message` weighs the features of the destination, and the weights of a node's edges add up to 1.
"""

from torch_geometric import nn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#4753",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0.3,<2.1"})],
    workaround="For a node type with one relation, `GATConv` and a ReLU compute the same.",
    apis=["torch_geometric.nn.HANConv"],
    fix="pyg-team/pytorch_geometric#4753, in 2.1.0",
    confirmed={"torch-geometric": "2.0.3 2.0.4"},
    clean={"torch-geometric": "2.1.0.post1 2.2.0 2.3.1 2.6.1"},
    only={"fp32": "The fault is in the formula.", "full": "It does not depend on sampling."},
)

RELATION = ("paper", "cites", "paper")


@BUG.xfail
def test_reported(cell):
    conv = on_pyg.with_unit_weights(nn.HANConv(1, 1, metadata=(["paper"], [RELATION])), cell)
    out = conv({"paper": cell.tensor([[3], [5]])}, {RELATION: cell.ids([[0], [1]])})
    assert_close(out["paper"], [[0], [3]], cell)


def test_workaround(cell):
    conv = on_pyg.with_unit_weights(nn.GATConv(1, 1, add_self_loops=False), cell)
    assert_close(conv(cell.tensor([[3], [5]]), cell.ids([[0], [1]])).relu(), [[0], [3]], cell)
