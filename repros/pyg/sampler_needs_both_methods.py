"""A sampler of your own that samples only from nodes, or only from edges, can no longer be built.

PyG 2.7 made both methods of `BaseSampler` abstract, as they had been in 2.2.
"""

import torch_geometric

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#10305",
    on_purpose=True,
    severity="low",
    symptoms=[
        Raises(
            "TypeError",
            r"Can't instantiate abstract class .* abstract methods? '?sample_from_(edges|nodes)",
            on={"torch-geometric": "==2.2.* || >=2.7"},
        )
    ],
    workaround="Define both `sample_from_nodes` and `sample_from_edges`. The one that you never use can raise.",
    apis=["torch_geometric.sampler.BaseSampler"],
    triggers=[
        Trigger(
            "torch_geometric.sampler.BaseSampler", "defines('sample_from_nodes') and not defines('sample_from_edges')"
        ),
        Trigger(
            "torch_geometric.sampler.BaseSampler", "defines('sample_from_edges') and not defines('sample_from_nodes')"
        ),
    ],
    only={"fp32": "Not computed: the sampler cannot be built.", "full": "Not computed: the sampler cannot be built."},
    confirmed={"torch-geometric": "2.2.0 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.3.0 2.3.1 2.4.0 2.5.0 2.5.3 2.6.1"},
)


@BUG.xfail
def test_reported(cell):
    class SeedsAlone(torch_geometric.sampler.BaseSampler):
        def sample_from_nodes(self, index):
            return index

    assert_equal(SeedsAlone().sample_from_nodes(cell.ids([1])), [1])


def test_workaround(cell):
    class SeedsAlone(torch_geometric.sampler.BaseSampler):
        def sample_from_nodes(self, index):
            return index

        def sample_from_edges(self, index, neg_sampling=None):
            return index

    assert_equal(SeedsAlone().sample_from_nodes(cell.ids([1])), [1])
