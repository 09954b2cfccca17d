"""On a graph with int32 ids, backward through the summed edge features of `to_simple` fails before torch 2.0.

It indexes the gradient with the graph's ids, and those releases of torch take only int64.
"""

import dgl
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("IndexError", r"tensors used as indices must be long", on={"torch": "<2.0"})],
    workaround="Pass g.long().",
    severity="low",
    apis=["dgl.to_simple(aggregator)"],
    affects=[
        "dgl.to_simple(aggregator)",
        "dgl.transforms.AddSelfLoop",
        "dgl.transforms.Compose",
        "dgl.transforms.KHopGraph",
        "dgl.transforms.LineGraph",
        "dgl.transforms.ToSimple",
    ],
    triggers=[
        Trigger(
            "dgl.to_simple",
            "copy_edata == True and aggregator in ('sum', 'mean')",
            data="the graph has int32 ids, and an edge feature requires grad",
        ),
        Trigger(
            "dgl.transforms.ToSimple",
            "aggregator in ('sum', 'mean')",
            data="the graph has int32 ids, and an edge feature requires grad",
        ),
    ],
    only={"cpu": "One device: to_simple takes CPU graphs only."},
    confirmed={"torch": "1.10.2"},
    clean={"torch": "2.0.1 2.3.1"},
)

REPORTED = Graph(2, [(0, 1), (0, 1)], w=[1, 2])


def check(graph, cell, convert):
    g, _ = on_dgl.loaded(graph, cell)
    g.edata.pop(dgl.EID, None)  # See to_simple_integer_features.
    w = g.edata["w"].requires_grad_()
    merged = dgl.to_simple(convert(g), copy_edata=True, aggregator="sum")
    assert_close(torch.autograd.grad(merged.edata["w"].sum(), w)[0], [1] * len(w), cell, "the gradient")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, lambda g: g.int())


@BUG.xfail
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell, lambda g: g.int())


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    """The call stays: its graph has other ids."""
    check(graph, cell, lambda g: g.long())
