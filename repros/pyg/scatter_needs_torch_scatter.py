"""On a torch before 1.12, every layer fails for want of torch-scatter, which PyG no longer installs or imports.

Since 2.3 PyG aggregates with `scatter_reduce_`. Where torch lacks that, it asks for torch-scatter at the first call.
"""

from torch_geometric import utils

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    pitfall=True,
    symptoms=[
        Raises(
            "ImportError",
            r"'scatter' requires the 'torch-scatter' package",
            on={"torch-geometric": ">=2.3,<2.7", "torch": "<1.12"},
            without=["torch-scatter"],
        )
    ],
    everywhere=True,
    workaround="Install torch-scatter, or torch 1.12 or later. In code of your own, add up with `index_add`.",
    apis=["torch_geometric.utils.scatter"],
    requires={"torch-geometric": ">=2.3"},  # An older one does not import without torch-scatter.
    confirmed={"torch-geometric": "2.3.1 2.4.0", "torch": "1.11.0"},
    clean={"torch": "1.12.1"},
    severity="low",
)

REPORTED = Graph(2, [(0, 1), (1, 1)], x=[[1], [2]])


def by_scatter(data):
    return utils.scatter(data.x[data.edge_index[0]], data.edge_index[1], dim_size=len(data.x))


def by_index_add(data):
    return data.x.new_zeros(data.x.shape).index_add(0, data.edge_index[1], data.x[data.edge_index[0]])


@BUG.xfail
def test_reported(cell):
    assert_close(on_pyg.per_node(by_scatter, REPORTED, cell), [[0], [3]], cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    assert_close(on_pyg.per_node(by_index_add, graph, cell), graph.reduced(sum), cell)
