"""The gradient of a feature moved with `.to(device)` is missing on CUDA, though the same code works on a CPU.

`.to(device)` returns the tensor itself on a CPU, and a copy on CUDA. The message function reads the feature that is
stored in the graph, while the gradient is asked for the copy, which nothing has used.
"""

import dgl.function as fn
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl
from gnnrepro.harness.emulation import moved

BUG = Bug(
    source="DGL forum, a thread on torch.autograd.grad failing only on CUDA",
    pitfall=True,
    symptoms=[Raises("RuntimeError", r"appears to not have been used in the graph", on={"dgl": ">=0.4"})],
    severity="low",
    workaround="Store the moved tensor in the graph, and read that field in the message function.",
    apis=["dgl.DGLGraph.update_all", "torch.autograd.grad"],
    triggers=[
        Trigger(
            "torch.autograd.grad",
            beside=["dgl.function.sum", "dgl.DGLGraph.update_all"],
            data="its input is a moved copy of a feature that the graph stores",
        )
    ],
    emulated={"cpu": "a copy stands in for the move to CUDA"},
    confirmed={"dgl": "0.4.1 0.4.2 0.5.3 0.6.0 0.6.1 0.9.0 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)

ONE_WAY = list(zip([0, 0, 0, 0, 0, 1, 2, 3, 3, 4, 5, 6, 7, 7, 8, 9], [0, 1, 2, 3, 9, 6, 6, 3, 5, 7, 4, 9, 0, 1, 1, 2]))
REPORTED = Graph(10, ONE_WAY + [(v, u) for u, v in ONE_WAY])


def input_gradient(graph, cell, field):
    """Each edge sends its destination's feature times 2, so the gradient is twice the in-degree."""
    stored = torch.tensor(graph.x, dtype=cell.dtype)
    feature = moved(stored, cell).requires_grad_()
    weight = cell.tensor([2], requires_grad=True)

    def message(edges):
        return {"m": edges.dst[field] * weight}

    fields = {"stored": stored.to(cell.device), "moved": feature}
    out = on_dgl.update_all(message, fn.sum("m", "out"), graph, cell, **fields)
    return torch.autograd.grad(out.sum(), feature, create_graph=True)[0][:, 0]


@BUG.xfail
def test_reported(cell):
    assert_close(input_gradient(REPORTED, cell, "stored"), [14, 8, 6, 8, 4, 4, 6, 6, 2, 6], cell, "the gradient")


@BUG.xfail
@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_close(input_gradient(graph, cell, "stored"), [2 * n for n in graph.in_degrees], cell, "the gradient")


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    assert_close(input_gradient(graph, cell, "moved"), [2 * n for n in graph.in_degrees], cell, "the gradient")
