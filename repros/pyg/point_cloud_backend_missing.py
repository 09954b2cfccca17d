"""`knn_graph`, `radius_graph`, `fps` and the layers that use them need a compiled package that is missing.

It is torch-cluster, or pyg-lib in the newest releases. PyG treats one that fails to load as missing.
"""

import torch
from torch_geometric.nn import knn_graph

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#9789",
    mistake=True,
    symptoms=[
        Raises(
            "ImportError",
            r"requires [`']torch-cluster[`']"
            r"|'(knn|knn_graph|radius|radius_graph|fps|nearest|graclus|voxel_grid)' requires 'pyg-lib",
            on={"torch-geometric": ""},
            without=["torch-cluster"],
        ),
        Raises(
            "AttributeError",
            r"'NoneType' object has no attribute '(knn|knn_graph|radius|radius_graph|fps)'",
            on={"torch-geometric": ""},
            without=["torch-cluster"],
        ),
    ],
    workaround="Install the package that the error names from the wheels that PyG builds for your torch and CUDA, "
    "and restart Python. For a small cloud, `torch.cdist` and `topk` find the neighbours.",
    causes={
        "It is not installed": "`pip list` shows it",
        "It was built for another torch": '`python -c "import torch_cluster"` works',
    },
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)

POINTS = [[0], [1], [5]]


@BUG.xfail
def test_reported(cell):
    assert_equal(knn_graph(cell.tensor(POINTS), 1)[0], [1, 0, 1])


def test_workaround(cell):
    distances = torch.cdist(cell.tensor(POINTS), cell.tensor(POINTS))
    assert_equal(distances.topk(2, largest=False).indices[:, 1], [1, 0, 1])
