"""Under a CPU's autocast, backward through `torch.sparse.mm` fails if the sparse matrix requires grad.

The product is lowered to bfloat16 inside the operator, and its backward multiplies that gradient by the float32
operand. The report shows it with a CSR matrix on CUDA.
"""

import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#144040",
    symptoms=[
        Raises("RuntimeError", r"expected m1 and m2 to have the same dtype", on={"torch": ">=2.3"}, cells=["cpu-amp"])
    ],
    workaround="Turn autocast off around the product.",
    severity="low",
    apis=["torch.sparse.mm"],
    affects=["torch.sparse.mm", "torch.sparse.addmm"],
    triggers=[
        Trigger(
            ["torch.sparse.mm", "torch.sparse.addmm"],
            data="the sparse matrix requires grad",
        )
    ],
    requires={"torch": ">=1.9"},  # Not tried on older releases.
    confirmed={"torch": "2.3.1 2.5.1 2.7.1 2.9.1 2.15.0 2.16.0"},
)

REPORTED = Graph(2, [(0, 1)], x=[[3], [1]], w=[2])


def check(graph, cell, autocast):
    w = cell.tensor(graph.w, requires_grad=True)

    def layer(data):
        a = torch.sparse_coo_tensor(data.edge_index.flip(0), data.w, [len(data.x)] * 2)
        with cell.autocast(enabled=autocast):
            return torch.sparse.mm(a, data.x)

    out = on_pyg.per_node_in_torch(layer, graph, cell, w=w)
    with cell.autocast(enabled=False):
        assert_close(torch.autograd.grad(out.sum(), w)[0], [sum(graph.x[u]) for u in graph.src], cell, "the gradient")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, autocast=True)


@BUG.xfail
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell, autocast=True)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    check(graph, cell, autocast=False)
