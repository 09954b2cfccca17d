"""In a graph with as many edges as nodes, a batch's edge attribute holds the values of other edges.

PyG tells the two kinds of attribute apart by length, and in a tie takes any name without "edge" for a node attribute.
"""

from torch_geometric.loader import NeighborLoader

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#3626"],
    pitfall=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.1"})],
    workaround='Put "edge" in the name of every edge attribute.',
    apis=["torch_geometric.loader.NeighborLoader"],
    requires={"torch-geometric": ">=2.1"},  # Older releases guess by other rules.
    only={
        "cpu": "One device: PyG's samplers run on the CPU alone.",
        "sampled": "The sampler: it is the loader that picks the wrong rows.",
    },
    confirmed={"torch-geometric": "2.1.0.post1 2.3.1 2.4.0 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger(
            "torch_geometric.loader.NeighborLoader",
            data="the graph has as many edges as nodes, and an edge attribute lacks `edge` in its name",
        )
    ],
)

RING = Graph(3, [(0, 1), (1, 2), (2, 0)], w=[10, 20, 30])


def weights_by_seed(graph, cell, name):
    data = on_pyg.structure(graph)
    data[name] = cell.tensor(graph.w)
    return [sorted(batch[name].tolist()) for batch in on_pyg.sample(NeighborLoader(data, [-1]))]


def incoming(graph):
    return [sorted(w for v, w in zip(graph.dst, graph.w) if v == node) for node in graph.nodes]


@BUG.xfail
def test_reported(cell):
    assert_equal(weights_by_seed(RING, cell, "weight"), [[30], [10], [20]])


@BUG.xfail(when=lambda graph: len(graph.edges) == graph.num_nodes)
@given_graphs(RING)
def test_any_graph(cell, graph):
    assert_equal(weights_by_seed(graph, cell, "weight"), incoming(graph))


@given_graphs(RING)
def test_workaround(cell, graph):
    assert_equal(weights_by_seed(graph, cell, "edge_weight"), incoming(graph))
