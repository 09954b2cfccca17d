"""On a torch before 1.12, every layer fails for want of torch-scatter, which PyG no longer installs or imports.

Since 2.3 PyG aggregates with `scatter_reduce_`. Where torch lacks that, it asks for torch-scatter at the first call.
"""

from torch_geometric import utils

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    pitfall=True,
    symptoms=[
        Raises(
            "ImportError",
            r"'scatter' requires the 'torch-scatter' package",
            on={"torch-geometric": ">=2.3,<2.7", "torch": "<1.12"},
            without=["torch-scatter"],
        )
    ],
    everywhere=True,
    workaround="Install torch-scatter, or torch 1.12 or later. In code of your own, add up with `index_add`.",
    apis=["torch_geometric.utils.scatter"],
    requires={"torch-geometric": ">=2.3"},  # An older one does not import without torch-scatter.
    confirmed={"torch-geometric": "2.3.1 2.4.0", "torch": "1.11.0"},
    clean={"torch": "1.12.1"},
    only={"fp32": "It fails in any precision.", "full": "It takes plain tensors."},
)


@BUG.xfail
def test_reported(cell):
    assert_close(utils.scatter(cell.tensor([1, 2]), cell.ids([1, 1])), [0, 3], cell)


def test_workaround(cell):
    assert_close(cell.tensor([0, 0]).index_add(0, cell.ids([1, 1]), cell.tensor([1, 2])), [0, 3], cell)
