"""The gradient of `torch.sparse.addmm` ignores `alpha` if the dense factor is a transposed view.

Backward has a branch of its own for a column-major factor, and that branch does not scale its product.
"""

import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pytorch/pytorch#16562"],
    symptoms=[WrongValue(on={"torch": ">=1.1,<1.12"})],
    workaround="Call .contiguous() on the dense factor.",
    severity="medium",
    apis=["torch.sparse.addmm"],
    triggers=[
        Trigger(
            "torch.sparse.addmm",
            "alpha not in (1, 1.0)",
            data="the dense factor is a transposed view, and requires grad",
        )
    ],
    requires={"torch": ">=1.1"},
    confirmed={"torch": "1.9.0 1.10.2 1.11.0"},
    clean={"torch": "1.12.1 1.13.1 2.0.1"},
)

REPORTED = Graph(2, [(0, 1)], x=[[1, 1], [1, 1]])


def check(graph, cell, prepare=lambda x: x):
    def layer(data):
        a = torch.sparse_coo_tensor(data.edge_index.flip(0), torch.ones_like(data.w), [len(data.x)] * 2)
        return torch.sparse.addmm(torch.zeros_like(data.x), a, prepare(data.x.t().contiguous().t()), alpha=3)

    x = cell.tensor(graph.x, requires_grad=True)
    on_pyg.per_node_in_torch(layer, graph, cell, x).sum().backward()
    assert_close(x.grad, [[3 * n] * 2 for n in graph.out_degrees], cell, "the gradient")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail(when=lambda graph: graph.num_nodes > 1)
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    """The call stays: its dense factor is contiguous."""
    check(graph, cell, torch.Tensor.contiguous)
