"""`GCNConv(flow="target_to_source")` normalizes a directed graph by the degrees of the other direction.

`gcn_norm` is not told of the flow, and always counts the edges that end in a node.
"""

from torch_geometric.nn import GCNConv

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#5149",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0,<2.1"})],
    workaround="Keep the default flow, and flip `edge_index`.",
    apis=["torch_geometric.nn.GCNConv"],
    confirmed={"torch-geometric": "2.0.2"},
    fix="pyg-team/pytorch_geometric#5149, in 2.1.0",
    clean={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    only={"fp32": "The fault is in the formula.", "full": "It does not depend on sampling."},
)


# Node 0 has a degree of 4, and each of the others has 1.
STAR, RIGHT = Graph(4, [(1, 0), (2, 0), (3, 0)], x=[[4], [2], [2], [2]]), [[4], [2], [2], [2]]


def convolve(edges, cell, **options):
    return on_pyg.with_unit_weights(GCNConv(1, 1, **options), cell)(cell.tensor(STAR.x), edges)


@BUG.xfail
def test_reported(cell):
    assert_close(convolve(on_pyg.edge_index(STAR, cell.device).flip(0), cell, flow="target_to_source"), RIGHT, cell)


def test_workaround(cell):
    assert_close(convolve(on_pyg.edge_index(STAR, cell.device), cell), RIGHT, cell)
