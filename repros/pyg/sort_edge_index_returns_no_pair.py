"""`edge_index, _ = sort_edge_index(edge_index)` silently keeps only the row of sources.

Since PyG 2.0 it returns the sorted edges alone unless it is given attributes, so unpacking splits their two rows.
"""

from torch_geometric.utils import sort_edge_index

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#3068",
    on_purpose=True,
    severity="medium",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Do not unpack the result. With a tensor for `edge_attr`, every release returns a pair.",
    apis=["torch_geometric.utils.sort_edge_index"],
    triggers=[
        Trigger(
            "torch_geometric.utils.sort_edge_index",
            "not given(edge_attr) and unpacked() == 2",
            data="the two names are meant for the edges and their attributes",
            on_upgrade=True,
        )
    ],
    only={
        "fp32": "No floats: it takes and returns ids.",
        "full": "No graph: what is returned depends only on the arguments given.",
    },
    confirmed={
        "torch-geometric": "2.0.1 2.0.2 2.0.3 2.0.4 2.1.0.post1 2.2.0 2.3.0 2.3.1 2.4.0 2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"
    },
    clean={"torch-geometric": "1.7.2"},
)


@BUG.xfail
def test_reported(cell):
    edge_index, _ = sort_edge_index(cell.ids([[1, 0], [2, 1]]))
    assert_equal(edge_index, [[0, 1], [1, 2]])


def test_workaround(cell):
    edge_index, _ = sort_edge_index(cell.ids([[1, 0], [2, 1]]), cell.ids([0, 1]))
    assert_equal(edge_index, [[0, 1], [1, 2]])
