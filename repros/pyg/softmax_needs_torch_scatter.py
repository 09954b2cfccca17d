"""On torch 1, `GATConv` asks for torch-scatter if the graph is a CSR matrix or a sorted `EdgeIndex`.

Given both `index` and `ptr`, `softmax` prefers `ptr` since PyG 2.6, though torch 1 has no kernel for it.
"""

from torch_geometric.utils import softmax

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "ImportError",
            r"'segment' requires the 'torch-scatter' package",
            through=["softmax"],
            on={"torch-geometric": ">=2.6", "torch": "<2.0"},
            without=["torch-scatter", "pyg-lib"],
        )
    ],
    workaround="Pass a plain `edge_index`, so that there is no `ptr`.",
    apis=["torch_geometric.utils.softmax"],
    affects=["torch_geometric.utils.softmax", "torch_geometric.nn.GATConv"],
    requires={"torch-geometric": ">=2.5"},  # Until then `ptr` always needed torch-scatter.
    confirmed={"torch-geometric": "2.6.1", "torch": "1.12.1 1.13.1"},
    clean={"torch-geometric": "2.5.2", "torch": "2.4.1"},
    only={"fp32": "It fails in any precision.", "full": "It takes plain tensors."},
)


def check(cell, ptr):
    assert_close(softmax(cell.tensor([3, 3, 1]), cell.ids([0, 0, 1]), ptr), [0.5, 0.5, 1], cell)


@BUG.xfail
def test_reported(cell):
    check(cell, ptr=cell.ids([0, 2, 3]))


def test_workaround(cell):
    check(cell, ptr=None)
