"""`HeteroData.subgraph` fails on a loader's batch in which a relation has as many edges as the loader has hops.

With pyg-lib, a batch counts its edges by hop in the list `num_sampled_edges`. PyG takes a list of the right length
for an edge attribute, and indexes it by a mask. `num_sampled_nodes` does the same to a node type with one node more
than there are hops.
"""

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import HeteroGraph, assert_equal, given_hetero_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "TypeError",
            r"only integer tensors of a single element can be converted to an index",
            through=["hetero_data.py"],
            on={"torch-geometric": ">=2.5", "pyg-lib": ""},  # Not tried on older ones with a pyg-lib that fits.
        )
    ],
    workaround="Delete num_sampled_nodes and num_sampled_edges from each of the batch's stores first.",
    apis=["torch_geometric.data.HeteroData.subgraph"],
    severity="low",
    triggers=[
        Trigger(
            "torch_geometric.data.HeteroData.subgraph",
            data="it is given a loader's batch in which a relation has as many edges as there are hops",
        )
    ],
    only={"sampled": "The sampler: only a loader's batch has these lists."},
    confirmed={"torch-geometric": "2.6.1 2.7.0"},
)


def check(graph, cell, without=()):
    """The loader takes two hops. Keeping every node should change nothing."""
    data, graph = on_pyg.loaded(graph, cell)
    for store in data.stores:
        for name in without:
            store.pop(name, None)
    part = data.subgraph({kind: cell.ids(count * [1]).bool() for kind, count in graph.num_nodes.items()})
    assert_equal([part.x_dict, part.w_dict], [graph.x, graph.w], "the features and weights")


@BUG.xfail
def test_reported(cell):
    check(HeteroGraph({"a": 2, "b": 1}, {("a", "s", "b"): [(0, 0), (1, 0)]}), cell)


@BUG.xfail(when=lambda graph: 2 in map(len, graph.edges.values()) or 3 in graph.num_nodes.values())
@given_hetero_graphs()
def test_any_graph(cell, graph):
    check(graph, cell)


@given_hetero_graphs()
def test_workaround(cell, graph):
    check(graph, cell, without=["num_sampled_nodes", "num_sampled_edges"])
