"""`coalesce`, `sort_edge_index` and `to_undirected` return a pair, and not the edges, when `edge_attr` is None.

Since PyG 2.3 it is whether the argument is passed that decides, and not its value.
"""

from torch_geometric.utils import coalesce, sort_edge_index, to_undirected

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#6879",
    on_purpose=True,
    severity="medium",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.3"})],
    workaround="Leave `edge_attr` out, and give `num_nodes` by keyword.",
    apis=[
        "torch_geometric.utils.coalesce",
        "torch_geometric.utils.sort_edge_index",
        "torch_geometric.utils.to_undirected",
    ],
    related=["pyg-team/pytorch_geometric#6875", "pyg-team/pytorch_geometric#6893"],
    triggers=[
        Trigger(
            [
                "torch_geometric.utils.coalesce",
                "torch_geometric.utils.sort_edge_index",
                "torch_geometric.utils.to_undirected",
            ],
            "given(edge_attr) and edge_attr is None and unpacked() != 2",
            on_upgrade=True,
        )
    ],
    only={
        "fp32": "No floats: they take and return ids.",
        "full": "No graph: what is returned depends only on the arguments given.",
    },
    confirmed={"torch-geometric": "2.3.0 2.3.1 2.4.0 2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.1 2.0.2 2.0.3 2.0.4 2.1.0.post1 2.2.0"},
)


EDGES, SORTED = [[1, 0], [0, 1]], [[0, 1], [1, 0]]


@BUG.xfail
def test_reported(cell):
    edge_index = coalesce(cell.ids(EDGES), None, 2)
    assert_equal(edge_index, SORTED)


@BUG.xfail
def test_sorted(cell):
    edge_index = sort_edge_index(cell.ids(EDGES), None, 2)
    assert_equal(edge_index, SORTED)


@BUG.xfail
def test_undirected(cell):
    edge_index = to_undirected(cell.ids(EDGES), None, 2)
    assert_equal(edge_index, SORTED)


def test_workaround(cell):
    for utility in (coalesce, sort_edge_index, to_undirected):
        assert_equal(utility(cell.ids(EDGES), num_nodes=2), SORTED, utility.__name__)
