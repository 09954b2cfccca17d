"""Building a `NeighborLoader` kills the process if an edge ends in a node that the graph lacks.

The loader compresses the edges with an operator that trusts its input, and writes far past the end of its output.
"""

import torch
from torch_geometric.data import Data
from torch_geometric.loader import NeighborLoader

from gnnrepro import Bug, Crashes, Trigger
from gnnrepro.harness import assert_equal, needs

BUG = Bug(
    source="pyg-team/pytorch_geometric#9212",
    symptoms=[Crashes(on={"torch-geometric": ">=2.0"})],
    workaround="Call data.validate() before you build the loader.",
    apis=["torch_geometric.loader.NeighborLoader"],
    only={
        "cpu": "One device: the loader compresses the edges on the CPU.",
        "fp32": "Not computed: the constructor dies before any feature is read.",
        "full": "Not computed: the constructor dies before it samples.",
    },
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[Trigger("torch_geometric.loader.NeighborLoader", data="an edge ends in a node that the graph lacks")],
)


def refuses(use):
    # The report's ids came from a faulty data set. This one is so large that the write must leave mapped memory.
    data = Data(x=torch.ones(2, 1), edge_index=torch.tensor([[0, 1], [1, 2**40]]))
    try:
        use(data)
    except (ValueError, IndexError, RuntimeError):
        return True
    return False


@BUG.xfail
def test_reported(cell):
    assert_equal(refuses(lambda data: NeighborLoader(data, [-1])), True, "whether the graph is refused")


@needs("torch_geometric.data.Data.validate")
def test_workaround(cell):
    assert_equal(refuses(Data.validate), True, "whether the graph is refused")
