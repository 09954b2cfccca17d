"""Backward through `dense_to_sparse` fails if it was given a batch of matrices.

It picks the values by their indices, and then shifts those indices in place.
"""

import torch
from torch_geometric.utils import dense_to_sparse

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#10318",
    related=["pyg-team/pytorch_geometric#10758"],
    symptoms=[Raises("RuntimeError", r"modified by an inplace operation", on={"torch-geometric": ">=2.4"})],
    workaround="Join the matrices with `torch.block_diag`.",
    apis=["torch_geometric.utils.dense_to_sparse"],
    confirmed={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.2 2.3.1"},
    severity="low",
    triggers=[
        Trigger("torch_geometric.utils.dense_to_sparse", data="it is given a batch of matrices that require grad")
    ],
)

REPORTED = Graph(2, [(0, 1)], w=[2])


def check(graph, cell, prepare):
    """The batch holds the graph and its reverse. Each entry that is not zero becomes one edge's weight."""
    data, graph = on_pyg.loaded(graph, cell)
    a = data.w.new_zeros(graph.num_nodes, graph.num_nodes).index_put(tuple(data.edge_index), data.w)
    matrices = torch.stack([a, 1.5 * a.t()]).requires_grad_()
    dense_to_sparse(prepare(matrices))[1].sum().backward()
    assert_equal(matrices.grad, (matrices != 0).int(), "the gradient")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, lambda matrices: matrices)


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, lambda matrices: matrices)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, lambda matrices: torch.block_diag(*matrices))
