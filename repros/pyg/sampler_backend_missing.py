"""`NeighborLoader` needs pyg-lib or torch-sparse, and has neither.

Both are optional, and PyG treats one that fails to load as missing, with only a warning when it is imported.
"""

from torch_geometric.data import Data
from torch_geometric.loader import NeighborLoader
from torch_geometric.utils import k_hop_subgraph

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal, meets

BUG = Bug(
    source="pyg-team/pytorch_geometric#7240",
    mistake=True,
    symptoms=[
        Raises(
            "ImportError",
            r"'\w*(Sampler|Loader|ClusterData)' requires (either )?'(pyg-lib|torch-sparse)",
            on={"torch-geometric": ">=2.3"},
            without=["pyg-lib", "torch-sparse"],
        )
    ],
    workaround="Install one from the wheels that PyG builds for your torch and CUDA, and restart Python. "
    "`k_hop_subgraph` needs neither, and takes all neighbours.",
    causes={
        "Neither is installed": "`pip list` shows pyg-lib or torch-sparse",
        "One was built for another torch": '`python -c "import torch_sparse"`, or `pyg_lib`, works',
    },
    confirmed={"torch-geometric": "2.3.1 2.5.3 2.8.1"},
    clean={"torch-geometric": "2.0.2"},
)

EDGES = [[0, 1, 1, 2], [1, 0, 2, 1]]


@BUG.xfail
@meets("neighbor_loader_pyg_lib_mismatch")
def test_reported(cell):
    loader = NeighborLoader(Data(x=cell.tensor([[1], [3], [5]]), edge_index=cell.ids(EDGES)), [5])
    assert_equal(next(iter(loader)).x, [[1], [3]])


def test_workaround(cell):
    assert_equal(k_hop_subgraph(0, 1, cell.ids(EDGES))[0], [0, 1])
