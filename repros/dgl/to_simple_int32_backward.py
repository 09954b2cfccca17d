"""On a graph with int32 ids, backward through the summed edge features of `to_simple` fails before torch 2.0.

It indexes the gradient with the graph's ids, and those releases of torch take only int64.
"""

import dgl
import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("IndexError", r"tensors used as indices must be long", on={"torch": "<2.0"})],
    workaround="Pass g.long().",
    apis=["dgl.to_simple(aggregator)"],
    affects=[
        "dgl.to_simple(aggregator)",
        "dgl.transforms.AddSelfLoop",
        "dgl.transforms.Compose",
        "dgl.transforms.KHopGraph",
        "dgl.transforms.LineGraph",
        "dgl.transforms.ToSimple",
    ],
    only={"fp32": "Precision plays no part.", "full": "It takes a whole graph.", "cpu": "to_simple needs a CPU."},
    confirmed={"torch": "1.10.2"},
    clean={"torch": "2.0.1 2.3.1"},
)


def gradient(cell, convert):
    w = cell.tensor([1, 2], requires_grad=True)
    g = convert(on_dgl.whole(Graph(2, [(0, 1), (0, 1)]), cell, w=w))
    return torch.autograd.grad(dgl.to_simple(g, copy_edata=True, aggregator="sum").edata["w"].sum(), w)[0]


@BUG.xfail
def test_reported(cell):
    assert_close(gradient(cell, lambda g: g.int()), [1, 1], cell, "the gradient")


def test_workaround(cell):
    assert_close(gradient(cell, lambda g: g.long()), [1, 1], cell, "the gradient")
