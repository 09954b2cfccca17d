"""In training, `APPNP` drops edges from those that the step before has left, so its output is too large on average.

An edge that survives k steps is scaled by 1 / (1 - p) k times over. The paper draws from the whole graph at each step.
"""

from torch_geometric.nn import APPNP

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="pyg-team/pytorch_geometric#10783",
    related=["pyg-team/pytorch_geometric#10784"],
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Call a layer of one step in a loop, and add the teleport term yourself.",
    apis=["torch_geometric.nn.APPNP"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    only={"fp32": "The fault is in the formula.", "full": "It does not depend on sampling."},
)


def largest(conv, calls, cell):
    """Each node has only its loop. If that is kept twice at a rate of 1/2, the node's 1 is doubled twice."""
    x = cell.tensor([[1]] * 200)
    for _ in range(calls):
        x = conv(x, cell.ids([[], []]))
    return x.max()


@BUG.xfail
def test_reported(cell):
    assert_close(largest(APPNP(K=2, alpha=0, dropout=0.5), 1, cell), 4, cell)


def test_workaround(cell):
    assert_close(largest(APPNP(K=1, alpha=0, dropout=0.5), 2, cell), 4, cell)
