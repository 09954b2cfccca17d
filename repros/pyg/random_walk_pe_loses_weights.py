"""`AddRandomWalkPE` gives wrong probabilities, even above 1, if edges have weights or are parallel.

An edge gets 1 over its source's degree, without its own weight. From 2.5, parallel edges overwrite each other.
"""

from torch_geometric.transforms import AddRandomWalkPE

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#10098",
    related=["pyg-team/pytorch_geometric#9915", "pyg-team/pytorch_geometric#10825"],
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.4"}),
        WrongValue(on={"torch-geometric": ">=2.5"}, label="parallel edges"),
    ],
    workaround="Take the diagonals of the powers of the dense transition matrix yourself.",
    apis=["torch_geometric.transforms.AddRandomWalkPE"],
    requires={"torch-geometric": ">=2.4"},  # Older releases need torch-sparse for it.
    only={"fp32": "It prepares data, before any cast.", "full": "It takes the whole graph."},
    confirmed={},
)


def returns(graph, cell, weighted):
    data = on_pyg.structure(graph).to(cell.device)
    data.edge_weight = cell.tensor(graph.w) if weighted else None
    return AddRandomWalkPE(2)(data).random_walk_pe


@BUG.xfail
def test_reported(cell):
    """Between two nodes, a walk is always back after two steps."""
    assert_close(returns(Graph(2, [(0, 1), (1, 0)], w=[2, 2]), cell, True), [[0, 1], [0, 1]], cell)


@BUG.xfail("parallel edges")
def test_parallel_edges(cell):
    assert_close(returns(Graph(2, [(0, 1), (0, 1), (1, 0)]), cell, False), [[0, 1], [0, 1]], cell)
