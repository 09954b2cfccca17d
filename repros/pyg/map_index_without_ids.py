"""`map_index` fails if it has nothing to map, and with it `ClusterLoader` on clusters without edges.

It sizes its table by the largest id, and an empty tensor has none.
"""

from torch_geometric import utils

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import assert_equal, given_graphs, on_pyg, only

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises("RuntimeError", r"max\(\): Expected reduction dim to be specified", on={"torch-geometric": ">=2.4"})
    ],
    workaround="Pass `max_index`.",
    apis=["torch_geometric.utils.map.map_index"],
    only={"fp32": "No floats: it maps ids to ids, and refuses anything else."},
    confirmed={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="low",
    triggers=[
        Trigger("torch_geometric.utils.map.map_index", "max_index is None", data="`src` or `index` is empty"),
        Trigger("torch_geometric.loader.ClusterLoader", data="the clusters of a batch have no edges"),
    ],
)


def check(graph, cell, **options):
    """Maps the edges' sources to their places among the even nodes."""
    data, graph = on_pyg.loaded(graph, cell)
    right = [[u // 2 for u in graph.src if u % 2 == 0], [u % 2 == 0 for u in graph.src]]
    assert_equal(utils.map.map_index(data.edge_index[0], cell.ids(graph.nodes[::2]), **options), right)


@BUG.xfail
@only(full="No graph: it is given an empty list of ids, and a loader's would be the same.")
def test_reported(cell):
    assert_equal(utils.map.map_index(cell.ids([]), cell.ids([0, 1])), [[], []])


@BUG.xfail(when=lambda graph: not graph.edges)
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs()
def test_workaround(cell, graph):
    check(graph, cell, max_index=graph.num_nodes - 1)
