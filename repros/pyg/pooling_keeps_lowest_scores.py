"""Half of all `SAGPooling` layers keep the nodes that score lowest.

Since 2.4 the scores pass through `TopKPooling`'s projection, here a single weight divided by its size: a random sign,
which no gradient reaches. `PANPooling` and `ASAPooling` have it too.
"""

from torch_geometric import nn

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#9862",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.4"})],
    workaround="Set pool.select.weight to 1 after building the layer.",
    apis=["torch_geometric.nn.SAGPooling"],
    related=["pyg-team/pytorch_geometric#8562"],
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.2 2.3.1"},
)


def kept_by_twenty_layers(cell, mend=False):
    """A node's score is its feature, so each is to keep node 1."""
    kept = set()
    for _ in range(20):
        pool = cell.place(nn.SAGPooling(1, ratio=1))
        for name, weight in pool.named_parameters():
            if name.startswith("gnn") or mend:
                weight.data.fill_(name.endswith("weight"))
        kept.update(pool(cell.tensor([[1], [2]]), cell.ids([[0, 1], [0, 1]]))[4].tolist())
    return sorted(kept)


@BUG.xfail
def test_reported(cell):
    assert_equal(kept_by_twenty_layers(cell), [1])


def test_workaround(cell):
    assert_equal(kept_by_twenty_layers(cell, mend=True), [1])
