"""With pyg-lib and a large graph, `RGCNConv` takes one mean over all relations instead of one for each.

A heuristic on sizes then picks `segment_matmul`, and that path aggregates all edges at once. With few relations it does
so once the largest has 40,000 to 65,000 edges, the fewer the wider the layer; with 270 relations, on any graph. So the
same weights give other numbers on another machine, or in a larger batch. Before 2.4 it takes that path at any size.
"""

import torch
from torch_geometric.nn import FastRGCNConv, RGCNConv

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg, only

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#5052"],
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.2", "pyg-lib": ""}),
        WrongValue(on={"torch-geometric": ">=2.2,<2.4", "pyg-lib": ""}, label="any size"),
    ],
    workaround="Use `FastRGCNConv`, or set `torch_geometric.backend.use_segment_matmul = False`.",
    apis=["torch_geometric.nn.RGCNConv"],
    confirmed={"torch-geometric": "2.2.0 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1", "pyg-lib": "0.4.0"},
    severity="high",
    triggers=[
        Trigger(
            "torch_geometric.nn.RGCNConv",
            "aggr == 'mean' and num_bases is None and num_blocks is None",
            data="one relation has 40,000 edges or more, or there are some hundreds of relations",
            but=["torch_geometric.nn.FastRGCNConv"],
        ),
        Trigger(
            "torch_geometric.nn.RGCNConv",
            "aggr == 'mean' and num_bases is None and num_blocks is None",
            data="it is given float features and a plain `edge_index`",
            but=["torch_geometric.nn.FastRGCNConv"],
            label="any size",
        ),
    ],
)


def with_identities(layer, relations, cell):
    conv = cell.place(layer(2, 2, relations, root_weight=False, bias=False))
    conv.weight.data = cell.tensor([[[1, 0], [0, 1]]] * relations)
    return conv


def check(layer, graph, cell, relations=270):
    """Each edge has a relation to itself, so the sum of the relations' means is a plain sum."""
    data, graph = on_pyg.loaded(graph, cell)
    out = with_identities(layer, relations, cell)(data.x, data.edge_index, cell.ids(range(len(graph.edges))))
    assert_close(out, graph.reduced(sum), cell)


def fits(graph):
    return 0 < len(graph.edges) <= 270


@BUG.xfail
def test_reported(cell):
    check(RGCNConv, Graph(3, [(1, 0), (2, 0)], x=[[0, 0], [2, 4], [6, 8]]), cell, relations=500)


@BUG.xfail("any size")
def test_two_relations(cell):
    check(RGCNConv, Graph(2, [(0, 0), (1, 0)], x=[[2, 4], [6, 8]]), cell, relations=2)


@BUG.xfail
@only(full="Whole graph: it is the size of the whole that changes the path.")
def test_three_large_relations(cell):
    """Each of 100,000 nodes has one neighbour in each relation, whose features are 1."""
    edges = torch.arange(300_000, device=cell.device)
    edge_index, x = torch.stack([edges * 7, edges]) % 100_000, cell.tensor([[1, 1]]).repeat(100_000, 1)
    edge_type = cell.ids([0, 1, 2]).repeat_interleave(100_000)
    out = with_identities(RGCNConv, 3, cell)(x, edge_index, edge_type).float()
    assert_close([out.min(), out.max()], [3, 3], cell, "the least and the largest output")


@BUG.xfail(when=lambda graph: max(graph.in_degrees) > 1)
@given_graphs(where=fits)
def test_any_graph(cell, graph):
    check(RGCNConv, graph, cell)


@given_graphs(where=fits)
def test_workaround(cell, graph):
    check(FastRGCNConv, graph, cell)
