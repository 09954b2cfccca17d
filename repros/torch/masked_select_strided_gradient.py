"""The gradient of `masked_select` goes to the wrong elements if its input is not contiguous.

The backward fills a tensor with the input's strides, in the order of memory. PyG 2.3's `mask_select` calls it.
"""

import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#99638",
    fix="pytorch/pytorch#100232",
    requires={"torch": ">=1.9"},
    symptoms=[WrongValue(on={"torch": ">=1.9,<2.1"})],
    workaround="Call `contiguous()` first.",
    severity="medium",
    apis=["torch.masked_select"],
    affects=[
        "torch.masked_select",
        "torch_geometric.data.Data.edge_subgraph",
        "torch_geometric.data.Data.subgraph",
        "torch_geometric.transforms.LargestConnectedComponents",
        "torch_geometric.utils.narrow",
        "torch_geometric.utils.one_hot",
        "torch_geometric.utils.select",
    ],
    triggers=[
        Trigger(
            ["torch.masked_select", "torch.Tensor.masked_select"], data="its input is transposed, and requires grad"
        )
    ],
    only={"cpu": "One device: the fault is in the CPU kernel."},
    confirmed={"torch": "1.9.0 2.0.1"},
    clean={"torch": "2.3.1 2.7.1 2.15.0"},
)

REPORTED = Graph(2, [(0, 1)], x=[[1, 3], [2, 4]])


def check(graph, cell, prepare):
    """It selects the nodes that have an edge. The gradient of half their squares is their features."""
    data, graph = on_pyg.loaded_in_torch(graph, cell)
    x, linked = data.x.requires_grad_(), [node in graph.src + graph.dst for node in graph.nodes]
    selected = torch.masked_select(prepare(x.t()), cell.ids(linked) > 0)
    selected.backward(selected.detach())
    assert_equal(x.grad, [row if kept else [0, 0] for row, kept in zip(graph.x, linked)])


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, lambda x: x)


@BUG.xfail(when=lambda graph: len({*graph.src, *graph.dst}) > 1)
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    check(graph, cell, lambda x: x)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, torch.Tensor.contiguous)
