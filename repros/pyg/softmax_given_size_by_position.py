"""`softmax(alpha, index, size_i)` fails: the number of nodes is taken for `ptr`.

PyG 1.6 put `ptr` before `num_nodes`. PyG 2.5 ignores it where it has none of its compiled packages.
"""

from torch_geometric.utils import softmax

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="d-ailin/GDN#2",
    related=["superlouis/GATGNN#2"],
    mistake=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"softmax\w*\(\) Expected a value of type '\S+' for argument 'ptr' but instead found type 'int'",
            in_own_code=True,
            on={"torch-geometric": ""},
        ),
        Raises(
            ["AttributeError", "TypeError"],
            r"'int' object (has no attribute '(dim|view|numel)'|is not subscriptable)",
            through=["softmax"],
            on={"torch-geometric": ""},
        ),
    ],
    workaround="Pass it by name: `softmax(alpha, index, num_nodes=size_i)`.",
    requires={"torch-geometric": "!=2.5.*"},
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.6.1 2.7.0 2.8.1"},
)


@BUG.xfail
def test_reported(cell):
    assert_close(softmax(cell.tensor([1, 1]), cell.ids([0, 0]), 1), [0.5, 0.5], cell)


def test_workaround(cell):
    assert_close(softmax(cell.tensor([1, 1]), cell.ids([0, 0]), num_nodes=1), [0.5, 0.5], cell)
