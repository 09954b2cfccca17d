"""The weights of a lazy layer, such as one with `in_channels=-1`, are used before they exist.

They get their shape in the first forward pass, so they cannot be counted, copied or wrapped for several GPUs before it.
"""

from torch_geometric.nn import GCNConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#7845",
    related=["pyg-team/pytorch_geometric#6827"],
    mistake=True,
    symptoms=[
        Raises(
            ["ValueError", "RuntimeError"],
            r"Attempted to use an uninitialized parameter|Can't access the shape of an uninitialized parameter"
            r"|Modules with uninitialized parameters can't be used",
            in_own_code=True,
            on={"torch-geometric": ">=2.0"},
        )
    ],
    workaround="Run one batch through the model first, under `torch.no_grad()`. If a layer stays unused in that "
    "pass, give it its size.",
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def count_weights(conv):
    return sum(weight.numel() for weight in conv.parameters())


@BUG.xfail
def test_reported(cell):
    assert_equal(count_weights(GCNConv(-1, 4)), 8)


def test_workaround(cell):
    conv = GCNConv(-1, 4)
    conv(cell.tensor([[1], [3]]), cell.ids([[0], [1]]))
    assert_equal(count_weights(conv), 8)
