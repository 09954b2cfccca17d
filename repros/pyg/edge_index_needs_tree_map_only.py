"""On a torch before 1.13, most operations on an `EdgeIndex` fail on a missing `tree_map_only`.

Since PyG 2.6 it unwraps itself with that private function of torch's, whichever torch is installed.
"""

import torch_geometric

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises("AttributeError", r"has no attribute 'tree_map_only'", on={"torch-geometric": ">=2.6", "torch": "<1.13"})
    ],
    everywhere=True,
    workaround="Use a plain tensor, from `as_tensor()`.",
    apis=["torch_geometric.EdgeIndex"],
    confirmed={"torch-geometric": "2.6.1", "torch": "1.12.1"},
    clean={"torch-geometric": "2.5.3", "torch": "1.13.1"},
    only={"fp32": "It takes only ids.", "full": "It does not depend on sampling."},
)


def one_edge(cell):
    return torch_geometric.EdgeIndex(cell.ids([[0], [1]]))


@BUG.xfail
def test_reported(cell):
    assert_equal(one_edge(cell).max(), 1)


def test_workaround(cell):
    assert_equal(one_edge(cell).as_tensor().max(), 1)
