"""`HypergraphConv` with attention fails if there are more hyperedges than nodes.

Its softmax within each hyperedge makes room for as many groups as there are nodes.
"""

from statistics import mean

import torch
from torch_geometric.nn import HypergraphConv

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#8818",
    symptoms=[
        Raises(
            "RuntimeError",
            r"out of bounds for dimension 0",
            through=["hypergraph_conv"],
            on={"torch-geometric": ">=2.4,<2.5"},
            cells=["cpu"],
        ),
        Raises(
            "RuntimeError",
            r"device-side assert triggered",
            through=["hypergraph_conv"],
            on={"torch-geometric": ">=2.4,<2.5"},
            cells=["cuda"],
        ),
    ],
    workaround="Pad the nodes' features with rows, up to the number of hyperedges.",
    apis=["torch_geometric.nn.HypergraphConv(attention_mode)"],
    confirmed={"torch-geometric": "2.4.0"},
    fix="pyg-team/pytorch_geometric#8818, in 2.5.0",
    clean={"torch-geometric": "2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="low",
    triggers=[
        Trigger(
            "torch_geometric.nn.HypergraphConv",
            "use_attention == True and attention_mode != 'edge'",
            data="there are more hyperedges than nodes",
        )
    ],
)

REPORTED = Graph(2, [(0, 1), (1, 0), (0, 0)], x=[[8], [16]])


def check(graph, cell, padded=False):
    """Each edge is a hyperedge of its two ends. Their mean is weighed by an attention of 1/2, on the way in and out."""
    data, graph = on_pyg.loaded(graph, cell)
    conv, count = on_pyg.with_unit_weights(HypergraphConv(1, 1, use_attention=True), cell), len(graph.edges)
    x = torch.cat([data.x, data.x.new_zeros(count, data.x.size(1))]) if padded else data.x
    members = torch.stack([data.edge_index.reshape(-1), cell.ids(list(range(count)) * 2)])
    out = conv(x[:, :1], members, hyperedge_attr=x.new_ones(count, 1))[: graph.num_nodes]
    both_ways = Graph(graph.num_nodes, graph.edges + [(v, u) for u, v in graph.edges])
    right = both_ways.reduced(mean, [[(graph.x[u][0] + graph.x[v][0]) / 8] for u, v in both_ways.edges])
    assert_close(out, right, cell)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail(when=lambda graph: len(graph.edges) > graph.num_nodes)
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    """The call stays: its features are padded first."""
    check(graph, cell, padded=True)
