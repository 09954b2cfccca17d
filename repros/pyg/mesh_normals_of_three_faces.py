"""`GenerateMeshNormals` is wrong for a mesh of exactly three faces.

It names no dimension for the cross product, so torch takes the first of size 3, which is then that of the faces.
The fix was made to silence a warning, and does not mention the wrong normals.
"""

from torch_geometric.data import Data
from torch_geometric.transforms import GenerateMeshNormals

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#8918",
    fix="pyg-team/pytorch_geometric#8918, in 2.6.0",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0,<2.6"})],
    workaround="Repeat every face.",
    apis=["torch_geometric.transforms.GenerateMeshNormals"],
    affects=["torch_geometric.transforms.GenerateMeshNormals", "torch_geometric.transforms.FaceToEdge"],
    only={"full": "Whole graph: a loader neither cuts nor renumbers `face`."},
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3"},
    clean={"torch-geometric": "2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[Trigger("torch_geometric.transforms.GenerateMeshNormals", data="a mesh has exactly three faces")],
)


def normals(cell, copies):
    """Of a flat fan."""
    pos = cell.tensor([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [-1, 1, 0]])
    return GenerateMeshNormals()(Data(pos=pos, face=cell.ids([[0, 0, 0], [1, 2, 3], [2, 3, 4]]).repeat(1, copies))).norm


@BUG.xfail
def test_reported(cell):
    assert_equal(normals(cell, 1), [[0, 0, 1]] * 5)


def test_workaround(cell):
    assert_equal(normals(cell, 2), [[0, 0, 1]] * 5)
