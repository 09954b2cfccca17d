"""With `disjoint=True` and a fraction of negatives, `batch` puts the two ends of a link in different subgraphs.

Seeds are assigned by their place modulo the number of links, which holds only if the negatives are a multiple of it.
"""

from torch_geometric import loader

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    requires={"pyg-lib": "", "torch-geometric": ">=2.5"},  # No stack has a pyg-lib that fits an older PyG.
    symptoms=[WrongValue(on={"torch-geometric": ">=2.3"})],
    workaround="Ask for a whole number of negatives for each link.",
    apis=["torch_geometric.sampler.NegativeSampling"],
    only={"cpu": "PyG samples on the CPU.", "fp32": "Ids are compared.", "sampled": "It takes a loader."},
    confirmed={"torch-geometric": "2.7.0"},
)


def subgraphs_of_ends(amount):
    data = on_pyg.structure(Graph(4, [(0, 1), (2, 3)]))
    (batch,) = loader.LinkNeighborLoader(data, [-1], batch_size=2, disjoint=True, neg_sampling_ratio=amount)
    return batch.batch[batch.edge_label_index[:, :2]]


@BUG.xfail
def test_reported(cell):
    assert_equal(subgraphs_of_ends(0.5), [[0, 1], [0, 1]], "the subgraphs of the sources, then of the destinations")


def test_workaround(cell):
    assert_equal(subgraphs_of_ends(1.0), [[0, 1], [0, 1]], "the subgraphs of the sources, then of the destinations")
