"""The result of `TopKPooling` or `SAGPooling` has too many values to unpack.

They return six, the last being the scores of the kept nodes. Early releases of PyG 1 returned five.
"""

from torch_geometric.nn import TopKPooling

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="khuangaf/PyTorch-Geometric-YooChoose#9",
    mistake=True,
    symptoms=[
        Raises(
            "ValueError",
            r"too many values to unpack \(expected 5",
            through=["edge_index"],
            in_own_code=True,
            guess=True,
            on={"torch-geometric": ""},
        )
    ],
    workaround="Add a name: `x, edge_index, edge_attr, batch, perm, score = pool(...)`.",
    causes={
        "The line was written for an early release": "it has six names on its left",
    },
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


@BUG.xfail
def test_reported(cell):
    x, _edge_index, _, _batch, _ = TopKPooling(1)(cell.tensor([[1], [3]]), cell.ids([[0], [1]]))
    assert_equal(len(x), 1)


def test_workaround(cell):
    x, _edge_index, _, _batch, _, _ = TopKPooling(1)(cell.tensor([[1], [3]]), cell.ids([[0], [1]]))
    assert_equal(len(x), 1)
