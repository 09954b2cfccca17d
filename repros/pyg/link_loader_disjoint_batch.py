"""With `disjoint=True` and a fraction of negatives, `batch` puts the two ends of a link in different subgraphs.

Seeds are assigned by their place modulo the number of links, which holds only if the negatives are a multiple of it.
"""

from torch_geometric import loader

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    requires={"pyg-lib": "", "torch-geometric": ">=2.5"},  # No stack has a pyg-lib that fits an older PyG.
    symptoms=[WrongValue(on={"torch-geometric": ">=2.3"})],
    workaround="Ask for a whole number of negatives for each link.",
    apis=["torch_geometric.sampler.NegativeSampling"],
    only={
        "cpu": "One device: PyG's samplers run on the CPU alone.",
        "fp32": "No floats: `batch` holds the numbers of subgraphs.",
        "sampled": "The sampler: it is what numbers the subgraphs.",
    },
    confirmed={"torch-geometric": "2.7.0"},
    severity="medium",
    triggers=[
        Trigger(
            "torch_geometric.loader.LinkNeighborLoader",
            "disjoint == True and (given(neg_sampling) or neg_sampling_ratio not in (None, 0, 0.0, 1, 1.0, 2, 2.0))",
            data="a batch's negatives are no whole multiple of its links",
        )
    ],
)

REPORTED = Graph(4, [(0, 1), (2, 3)])


def subgraphs_of_ends(graph, amount):
    data, links = on_pyg.structure(graph), len(graph.edges)
    (batch,) = loader.LinkNeighborLoader(data, [-1], batch_size=links, disjoint=True, neg_sampling_ratio=amount)
    return batch.batch[batch.edge_label_index[:, :links]]


@BUG.xfail
def test_reported(cell):
    right = [[0, 1], [0, 1]]
    assert_equal(subgraphs_of_ends(REPORTED, 0.5), right, "the subgraphs of the sources, then of the destinations")


@BUG.xfail(when=lambda graph: len(graph.edges) > 1)
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_equal(subgraphs_of_ends(graph, 0.5), [range(len(graph.edges))] * 2)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    assert_equal(subgraphs_of_ends(graph, 1.0), [range(len(graph.edges))] * 2)
