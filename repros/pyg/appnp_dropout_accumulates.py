"""In training, `APPNP` drops edges from those that the step before has left, so its output is too large on average.

An edge that survives k steps is scaled by 1 / (1 - p) k times over. The paper draws from the whole graph at each step.
"""

from functools import reduce
from math import gcd

import torch
from torch_geometric.nn import APPNP

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#10783",
    related=["pyg-team/pytorch_geometric#10784"],
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround="Call a layer of one step in a loop, and add the teleport term yourself.",
    apis=["torch_geometric.nn.APPNP"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="high",
    triggers=[Trigger("torch_geometric.nn.APPNP", "K > 1 and dropout > 0")],
)


def largest(conv, calls, cell):
    """Each node has only its loop. If that is kept twice at a rate of 1/2, the node's 1 is doubled twice."""

    def layer(data):
        x = data.x
        for _ in range(calls):
            x = conv(x, data.edge_index)
        return x

    return on_pyg.per_node(layer, Graph(200, [], x=[[1]] * 200), cell).max()


def worth_of_a_walk(conv, calls, graph, cell):
    """Each walk of two edges that is kept adds 4. So that is the common factor of the outputs of 100 copies."""
    data, graph = on_pyg.loaded(graph, cell)
    edges = torch.cat([data.edge_index + copy * graph.num_nodes for copy in range(100)], 1)
    x = data.x.new_ones(100 * graph.num_nodes, 1)
    for _ in range(calls):
        x = conv(x, edges, x.new_ones(edges.size(1)))
    return reduce(gcd, x[:, 0].long().tolist())


def has_a_walk(graph):
    return set(graph.src) & set(graph.dst)


@BUG.xfail
def test_reported(cell):
    assert_close(largest(APPNP(K=2, alpha=0, dropout=0.5), 1, cell), 4, cell)


@BUG.xfail(when=has_a_walk)
@given_graphs()
def test_any_graph(cell, graph):
    conv = APPNP(K=2, alpha=0, dropout=0.5, normalize=False)
    assert_equal(worth_of_a_walk(conv, 1, graph, cell), 4 if has_a_walk(graph) else 0)


def test_workaround(cell):
    assert_close(largest(APPNP(K=1, alpha=0, dropout=0.5), 2, cell), 4, cell)
    conv = APPNP(K=1, alpha=0, dropout=0.5, normalize=False)
    assert_equal(worth_of_a_walk(conv, 2, Graph(3, [(0, 1), (1, 2), (2, 1)]), cell), 4)
