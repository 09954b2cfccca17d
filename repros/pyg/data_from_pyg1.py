"""A graph that PyG 1 saved cannot be used under PyG 2.

`Data` now keeps its attributes in a store, which the old pickle lacks. A dataset's `processed` folder holds such
pickles.
"""

import pickle
from pathlib import Path

from torch_geometric.data import Data

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="snap-stanford/pretrain-gnns#59",
    mistake=True,
    symptoms=[
        Raises("RuntimeError", r"object was created by an older version of PyG", on={"torch-geometric": ">=2.0"})
    ],
    workaround="Delete the dataset's `processed` folder, so that it is made again. Without the raw files, convert "
    "each graph: `Data.from_dict(vars(old))`.",
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)

# On PyG 1.7.2: pickle.dumps(Data(x=torch.tensor([[1.0], [2.0]]), edge_index=torch.tensor([[0], [1]])), 4)
PICKLE = Path(__file__).parents[2] / "fixtures" / "data_pyg1.7.2.pickle"


@BUG.xfail
def test_reported(cell):
    assert_equal(pickle.loads(PICKLE.read_bytes()).x, [[1], [2]])


def test_workaround(cell):
    assert_equal(Data.from_dict(vars(pickle.loads(PICKLE.read_bytes()))).x, [[1], [2]])
