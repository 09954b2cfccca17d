"""Backward through `cdist` fails if an operand is not contiguous.

Forward makes contiguous copies, and backward is handed the originals. PyG's `MemPooling` meets this.
"""

import math

import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#69997",
    fix="pytorch/pytorch#70016",
    symptoms=[Raises("RuntimeError", r"_cdist_backward requires X\d to be contiguous", on={"torch": "<1.11"})],
    workaround="Make the operands contiguous.",
    severity="low",
    apis=["torch.cdist"],
    affects=["torch.cdist", "torch_geometric.nn.MemPooling"],
    triggers=[
        Trigger("torch.cdist", data="an operand is transposed or sliced, and either requires grad"),
        Trigger("torch_geometric.nn.MemPooling", data="it is trained"),
    ],
    requires={"torch": ">=1.9"},  # Not tried on older releases.
    confirmed={"torch": "1.9.0 1.10.2"},
    clean={"torch": "1.13.1 2.0.1 2.1.2 2.3.1 2.5.1 2.7.1 2.9.1 2.15.0 2.16.0"},
)

REPORTED = Graph(2, [(0, 1), (1, 0)], x=[[3, 4], [0, 1]])


def check(graph, cell, prepare):
    """The gradient of the distances from a key at the origin to the nodes' features."""
    key = cell.tensor([[0, 0]], requires_grad=True)
    distances = on_pyg.per_node_in_torch(
        lambda data: torch.cdist(key, prepare(data.x.t().contiguous().t()))[0], graph, cell
    )
    right = [-sum(row[at] / (math.hypot(*row) or 1) for row in graph.x) for at in (0, 1)]
    assert_close(torch.autograd.grad(distances.sum(), key)[0], [right], cell, "the gradient")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, lambda points: points)


@BUG.xfail(when=lambda graph: graph.num_nodes > 1)
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, lambda points: points)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, torch.Tensor.contiguous)
