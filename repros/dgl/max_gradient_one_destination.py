"""With one destination node, as in a batch of one seed, the gradient of `u_mul_e` under `max` or `min` is wrong.

The winning edges come back from the kernel as one row with a stride of 1, which sends `torch.gather` down a fast path
that uses the first column's winner for all columns. Second derivatives of any message go the same way.
"""

import dgl
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, HeteroGraph, assert_close, given_graphs, on_dgl, only

BUG = Bug(
    source="pytorch/pytorch#129093",
    symptoms=[
        WrongValue(on={"dgl": ">=0.5", "torch": ">=2.0,<2.6"}, cells=["cpu"]),
        WrongValue(on={"dgl": ">=0.5", "torch": ">=2.0,<2.6"}, cells=["cpu-sampled"], label="batch"),
    ],
    severity="medium",
    workaround="Multiply with apply_edges, and take the maximum of copy_e.",
    apis=["dgl.ops.u_mul_e_max"],
    affects=[
        "dgl.ops.u_mul_e_max",
        "dgl.DGLGraph.multi_update_all",
        "dgl.DGLGraph.update_all",
        "dgl.broadcast_edges",
        "dgl.broadcast_nodes",
        "dgl.function",
        "dgl.max_edges",
        "dgl.max_nodes",
        "dgl.mean_edges",
        "dgl.mean_nodes",
        "dgl.nn.pytorch.EdgeConv",
        "dgl.nn.pytorch.GINConv",
        "dgl.nn.pytorch.GMMConv",
        "dgl.nn.pytorch.MaxPooling",
        "dgl.nn.pytorch.NNConv",
        "dgl.nn.pytorch.SAGEConv",
        "dgl.ops.copy_e_min",
        "dgl.ops.copy_u_max",
        "dgl.ops.gspmm",
        "dgl.readout_edges",
        "dgl.readout_nodes",
        "dgl.softmax_edges",
        "dgl.softmax_nodes",
        "dgl.sum_edges",
        "dgl.sum_nodes",
    ],
    triggers=[
        Trigger(["dgl.ops.u_mul_e_max", "dgl.ops.u_mul_e_min"], data="a graph or block has one destination node"),
        Trigger(
            ["dgl.function.max", "dgl.function.min"],
            beside=["dgl.function.u_mul_e"],
            data="a graph or block has one destination node",
        ),
    ],
    confirmed={"dgl": "0.6.1 0.9.1 1.0.4 1.1.0 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0", "torch": "2.0.1 2.3.1"},
    clean={"torch": "1.10.2"},
)

REPORTED = Graph(3, [(1, 0), (2, 0), (1, 1), (2, 2)])  # The loader's last batch is node 0 alone.


def check(graph, cell, maximum):
    """The last source wins the first column, and the first the second. Each gets its own edge's weight."""
    x = cell.tensor([[node + 1, -node - 1] for node in graph.nodes], requires_grad=True)
    w = cell.tensor([[u + 1, u + 1] for u in graph.src])
    out = on_dgl.per_node(lambda g: maximum(g, g.srcdata["x"], g.edata["w"]), graph, cell, x=x, w=w)
    sources = [[u for u, v in graph.edges if v == node] for node in graph.nodes]
    right = [[(u + 1) * list(map(wins, sources)).count(u) for wins in (max, min)] for u in graph.nodes]
    assert_close(torch.autograd.grad(out.sum(), x)[0], right, cell, "the gradient")


@BUG.xfail("batch")
def test_reported(cell):
    check(REPORTED, cell, lambda g, x, w: dgl.ops.u_mul_e_max(g, x, w))


@BUG.xfail
@only(full="The sampler: `test_reported` has the same behind it.")
def test_whole_graph(cell):
    on_dgl.refuse_unsafe(cell)
    g = on_dgl.structure(HeteroGraph({"a": 2, "b": 1}, {("a", "r", "b"): [(0, 0), (1, 0)]}), cell.device)
    x = cell.tensor([[1, -1], [2, -2]], requires_grad=True)
    out = dgl.ops.u_mul_e_max(g, x, cell.tensor([[1, 1], [2, 2]]))
    assert_close(torch.autograd.grad(out.sum(), x)[0], [[0, 1], [2, 0]], cell, "the gradient")


@BUG.xfail("batch", when=lambda graph: graph.num_nodes <= 3)  # A larger graph has no batch of one.
@given_graphs(REPORTED, where=lambda graph: all(graph.in_degrees))
def test_any_graph(cell, graph):
    check(graph, cell, dgl.ops.u_mul_e_max)


@given_graphs(REPORTED, where=lambda graph: all(graph.in_degrees))
def test_workaround(cell, graph):
    check(graph, cell, lambda g, x, w: dgl.ops.copy_e_max(g, dgl.ops.u_mul_e(g, x, w)))
