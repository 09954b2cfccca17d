"""`NeighborLoader` fails if `num_neighbors` names a relation that the graph lacks, as when graphs share one dict.

Such entries were ignored from PyG 2.3 to 2.6.
"""

import torch
from torch_geometric.data import HeteroData
from torch_geometric.loader import NeighborLoader

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import assert_equal, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#9807",
    on_purpose=True,
    severity="low",
    symptoms=[
        Raises(
            "ValueError",
            r"Not all edge types specified in 'num_neighbors' exist in the graph",
            on={"torch-geometric": ">=2.7"},
        )
    ],
    workaround="Keep only the graph's relations: `{key: fanouts[key] for key in data.edge_types}`.",
    apis=["torch_geometric.loader.NeighborLoader"],
    affects=["torch_geometric.loader.NeighborLoader", "torch_geometric.loader.LinkNeighborLoader"],
    requires={"torch-geometric": ">=2.3"},
    triggers=[
        Trigger(
            ["torch_geometric.loader.NeighborLoader", "torch_geometric.loader.LinkNeighborLoader"],
            data="`num_neighbors` is a dict that names a relation which the graph lacks",
            beside=["torch_geometric.data.HeteroData", "torch_geometric.nn.to_hetero", "torch_geometric.nn.HeteroConv"],
        )
    ],
    only={"fp32": "No floats: the graph has no features.", "sampled": "The sampler: it is the loader that refuses."},
    confirmed={"torch-geometric": "2.7.0"},
    clean={"torch-geometric": "2.3.0 2.3.1 2.4.0 2.5.0 2.6.1"},
)


CITES, WRITES = ("paper", "cites", "paper"), ("author", "writes", "paper")
FANOUTS = {CITES: [5], WRITES: [5]}


def citations():
    data = HeteroData()
    data["paper"].num_nodes = 3
    data[CITES].edge_index = torch.tensor([[1, 2], [0, 0]])
    return data


def check(loader, cell):
    batches = [batch.to(cell.device) for batch in on_pyg.sample(loader)]
    assert_equal([batch[CITES].num_edges for batch in batches], [2, 0, 0], "the edges in each batch")


@BUG.xfail
def test_reported(cell):
    check(NeighborLoader(citations(), FANOUTS, input_nodes=("paper", None)), cell)


def test_workaround(cell):
    data = citations()
    check(NeighborLoader(data, {key: FANOUTS[key] for key in data.edge_types}, input_nodes=("paper", None)), cell)
