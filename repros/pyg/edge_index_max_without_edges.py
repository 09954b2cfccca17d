"""With torch-sparse, backward through a weighted `GraphConv(aggr="max")` fails on a sorted `EdgeIndex` without edges.

`EdgeIndex.matmul` hands it to torch-sparse, whose backward looks up an edge for each maximum though there is none.
"""

import torch
import torch_geometric
from torch_geometric.nn import GraphConv

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "IndexError",
            r"index out of range in self",
            on={"torch-geometric": ">=2.6", "torch-sparse": ""},
            cells=["cpu"],
        ),
        Raises(
            "RuntimeError",
            r"device-side assert triggered",
            through=["backward"],
            on={"torch-geometric": ">=2.6", "torch-sparse": ""},
            cells=["cuda"],
        ),
    ],
    workaround="Pass a plain tensor, from `as_tensor()`.",
    apis=["torch_geometric.nn.GraphConv", "torch_geometric.EdgeIndex"],
    affects=["torch_geometric.nn.GraphConv", "torch_geometric.EdgeIndex", "torch_geometric.EdgeIndex.matmul"],
    confirmed={"torch-geometric": "2.6.1"},
    severity="low",
    triggers=[
        Trigger(
            "torch_geometric.nn.GraphConv",
            "aggr in ('max', 'min')",
            data="a sorted `EdgeIndex` has no edges",
            beside=["torch_geometric.EdgeIndex"],
        ),
        Trigger("torch_geometric.EdgeIndex.matmul", "reduce in ('max', 'min', 'amax', 'amin')", data="it has no edges"),
    ],
)

REPORTED = Graph(2, [])


def check(graph, cell, plain=False):
    """Features grow with the id, so each node takes its last neighbour's, and adds its own."""
    conv = on_pyg.with_unit_weights(GraphConv(1, 1, "max"), cell)
    x = cell.tensor([[node + 2] for node in graph.nodes], requires_grad=True)

    def layer(data):
        by_column = data.edge_index[:, data.edge_index[1].argsort()]
        edges = torch_geometric.EdgeIndex(by_column, sparse_size=(len(data.x),) * 2, sort_order="col")
        return conv(data.x, edges.as_tensor() if plain else edges, torch.ones_like(data.w).requires_grad_())

    on_pyg.per_node(layer, graph, cell, x).sum().backward()
    taken = [max(u for u, v in graph.edges if v == node) for node in set(graph.dst)]
    assert_close(x.grad[:, 0], [1 + taken.count(node) for node in graph.nodes], cell, "the gradient")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail(when=lambda graph: not all(graph.in_degrees))
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    """The call stays: it is given a plain tensor."""
    check(graph, cell, plain=True)
