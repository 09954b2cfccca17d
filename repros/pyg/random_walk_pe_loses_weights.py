"""`AddRandomWalkPE` gives wrong probabilities, even above 1, if edges have weights or are parallel.

An edge gets 1 over its source's degree, without its own weight. From 2.5, parallel edges overwrite each other.
Parallel loops did so before 2.4 too.
"""

from torch_geometric import transforms, utils

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, NotRun, assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#10098",
    related=["pyg-team/pytorch_geometric#9915", "pyg-team/pytorch_geometric#10825"],
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.4"}),
        WrongValue(on={"torch-geometric": ">=2.5"}, label="parallel edges"),
        WrongValue(on={"torch-geometric": ">=2.1,<2.4 || >=2.5"}, label="parallel loops"),
    ],
    workaround="Take the diagonals of the powers of the dense transition matrix yourself.",
    apis=["torch_geometric.transforms.AddRandomWalkPE"],
    only={"fp32": "It prepares data, before any cast.", "full": "It takes the whole graph."},
    confirmed={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def returns(graph, cell, weighted):
    data = on_pyg.structure(graph).to(cell.device)
    data.edge_weight = cell.tensor(graph.w) if weighted else None
    try:
        return transforms.AddRandomWalkPE(2)(data).random_walk_pe
    except ImportError as error:  # Before 2.4 it needs torch-sparse.
        raise NotRun(str(error)) from error


@BUG.xfail
def test_reported(cell):
    """Between two nodes, a walk is always back after two steps."""
    assert_close(returns(Graph(2, [(0, 1), (1, 0)], w=[2, 2]), cell, True), [[0, 1], [0, 1]], cell)


@BUG.xfail("parallel edges")
def test_parallel_edges(cell):
    assert_close(returns(Graph(2, [(0, 1), (0, 1), (1, 0)]), cell, False), [[0, 1], [0, 1]], cell)


@BUG.xfail("parallel loops")
def test_parallel_loops(cell):
    assert_close(returns(Graph(1, [(0, 0), (0, 0)]), cell, False), [[1, 1]], cell)


def test_workaround(cell):
    index = cell.ids([[0, 0, 1], [1, 1, 0]])
    matrix = utils.to_dense_adj(index, edge_attr=cell.tensor([2, 2, 3]))[0]
    step = matrix / matrix.sum(1, keepdim=True)
    assert_close([step.diag(), (step @ step).diag()], [[0, 0], [1, 1]], cell)
