"""One of PyG's compiled packages, such as torch-scatter or torch-sparse, is not installed.

Installing PyG does not install them. PyG needs them up to 2.2, and much code imports them itself.
"""

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal, needs

BUG = Bug(
    source="ykdai/BasicPBC#27",
    related=["pyg-team/pytorch_geometric#582"],
    mistake=True,
    symptoms=[
        Raises(
            "ImportError",
            r"No module named '(torch_(scatter|sparse|cluster|spline_conv)|pyg_lib)'",
            in_own_code=True,
            on={"torch-geometric": ""},
            without=["torch-scatter"],
        ),
        Raises(
            "ImportError",
            r"requires (the )?[`']torch-(sparse|spline-conv)[`']",
            on={"torch-geometric": ""},
            without=["torch-scatter"],
        ),
    ],
    workaround="Install it from the wheels that PyG builds for your torch and CUDA, or from conda-forge. From PyG "
    "2.3 on, `torch_geometric.utils.scatter` replaces most uses of torch-scatter.",
    confirmed={"torch-geometric": "2.3.1 2.5.3 2.8.1"},
)


@BUG.xfail
def test_reported(cell):
    from torch_scatter import scatter

    assert_equal(scatter(cell.tensor([1, 3]), cell.ids([0, 0])), [4])


@needs("torch_geometric.utils.scatter(reduce)")
def test_workaround(cell):
    from torch_geometric.utils import scatter

    assert_equal(scatter(cell.tensor([1, 3]), cell.ids([0, 0])), [4])
