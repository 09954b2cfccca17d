"""`GDC` fails on a graph of one node.

It squeezes the batch dimension from a dense adjacency matrix, and with it both dimensions of size 1.
"""

import torch
from torch_geometric.data import Data
from torch_geometric.transforms import GDC
from torch_geometric.utils import to_dense_adj

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg, only

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("RuntimeError", r"at least (2 dimensions|1D)", on={"torch-geometric": ">=2.4"})],
    workaround="Add an isolated node first.",
    apis=["torch_geometric.transforms.GDC"],
    requires={"torch-geometric": ">=2.4"},  # Older releases need numba for it.
    confirmed={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="low",
    only={"fp32": "Fixed dtype: the diffusion inverts a matrix, which torch does not do in half precision."},
    triggers=[Trigger("torch_geometric.transforms.GDC", "exact != False", data="a graph has only one node")],
)


def diffused(data, spare_nodes=0):
    count = len(data.x)
    transform = GDC(sparsification_kwargs={"method": "threshold", "eps": 1e-9})
    out = transform(Data(edge_index=data.edge_index, num_nodes=count + spare_nodes))
    return to_dense_adj(out.edge_index, edge_attr=out.edge_attr)[0, :count, :count]


def by_formula(data):
    """Personalised PageRank on the symmetric normalization of A + I, with columns that add up to 1."""
    nodes, edges = range(len(data.x)), data.edge_index.t().tolist()
    a = torch.tensor([[edges.count([u, v]) + (u == v) for v in nodes] for u in nodes], dtype=torch.float64)
    ranks = (torch.eye(len(a)) - 0.85 * a / (a.sum(0)[:, None] * a.sum(0)).sqrt()).inverse()
    return ranks / ranks.sum(0)


def parts(graph, cell):
    return on_pyg.batches(graph, cell) if cell.sampled else [on_pyg.whole(graph, cell)]


@BUG.xfail
@only(full="Whole graph: a loader hands a graph of one node back as it is.")
def test_reported(cell):
    assert_close(GDC()(on_pyg.structure(Graph(1, [])).to(cell.device)).edge_attr, [1], cell, "the weight of its loop")


@BUG.xfail(when=lambda graph: graph.num_nodes <= 3)  # A loader's batch of these may have a single seed.
@given_graphs()
def test_any_graph(cell, graph):
    for data in parts(graph, cell):
        assert_close(diffused(data), by_formula(data), cell, "the weights")


@given_graphs()
def test_workaround(cell, graph):
    """The call stays: its graph has one more node."""
    for data in parts(graph, cell):
        assert_close(diffused(data, spare_nodes=1), by_formula(data), cell, "the weights")
