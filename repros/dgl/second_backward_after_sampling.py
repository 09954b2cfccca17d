"""The second `backward()` fails after one sampled forward pass has been written into the graph.

Every step differentiates the same forward pass, whose buffers the first step freed; torch 1.0 reports that as a shape
mismatch. `retain_graph=True` should be a way out, and meets a bug of DGL 0.4.1 that came back in 0.7.2. Backward is
also quadratic in the number of nodes, since writing each batch back copies the whole feature table.
"""

import math

import dgl.function as fn
import torch

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, assert_equal, given_graphs, needs, on_dgl, only
from gnnrepro.harness.work import elements_in_backward

BUG = Bug(
    source="DGL forum, a thread on a shape mismatch in the second backward pass with NeighborSampler",
    pitfall=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"shape mismatch: value tensor of shape \[\d+, \d+\] cannot be broadcast to indexing result",
            through=["backward", "grad"],
            on={"dgl": ">=0.4,<0.5", "torch": "<1.1"},
            label="node flows",
        ),
        Raises(
            "RuntimeError",
            r"backward through the graph a second time",
            through=["backward", "grad"],
            on={"torch": ">=1.1"},
            label="node flows",
        ),
        Raises(
            "RuntimeError",
            r"backward through the graph a second time",
            through=["backward", "grad"],
            on={"dgl": ">=0.4"},
        ),
        Raises(
            "TypeError",
            r"unpack non-iterable NoneType",
            through=["backward", "grad"],
            on={"dgl": "<0.4.2 || >=0.7.2,<0.9"},
            cells=["full"],
        ),
        Raises(
            "TypeError",
            r"unpack non-iterable NoneType",
            through=["backward", "grad"],
            on={"dgl": "<0.4.2 || >=0.7.2,<0.9"},
            label="retained",
        ),
        WrongValue(on={"dgl": ">=0.4"}, cells=["sampled"], label="quadratic"),
    ],
    workaround="Run the forward pass inside each step, and do not write its outputs into the graph.",
    severity="low",
    apis=["dgl.DGLGraph.update_all"],
    triggers=[
        Trigger(
            "dgl.NodeFlow.copy_to_parent",
            data="several steps differentiate what one forward pass wrote into the graph",
            label="node flows",
        ),
        Trigger(
            ["torch.Tensor.backward", "torch.autograd.grad"],
            "retain_graph == True",
            data="backward runs twice through the same message passing",
            beside=[
                "dgl.DGLGraph.update_all",
                "dgl.function.sum",
                "dgl.nn.GraphConv",
                "dgl.nn.SAGEConv",
                "dgl.nn.GATConv",
            ],
            label="retained",
        ),
    ],
    retired=["dgl.contrib.sampling.NeighborSampler"],
    fix="DGL 0.4.2, and again dmlc/dgl#4249, for retain_graph only",
    confirmed={"dgl": "0.4.1 0.4.2 0.5.3 0.6.0 0.6.1 0.9.0 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


def ring(count):
    return Graph(count, [(node, (node + step) % count) for node in range(count) for step in (1, -1)])


def forward(graph, cell, weight):
    x = cell.tensor(graph.x) * weight
    return on_dgl.update_all(lambda edges: {"m": edges.src["x"]}, fn.sum("m", "out"), graph, cell, x=x)


def two_gradients(outputs, weight, retain_graph=False):
    """Two steps, each of which differentiates whatever `outputs()` returns."""
    return [torch.autograd.grad(outputs().sum(), weight, retain_graph=retain_graph)[0] for _ in range(2)]


def right_gradients(graph):
    return 2 * [[sum(graph.x[u][column] for u in graph.src) for column in range(2)]]


@BUG.xfail("node flows")
@needs("dgl.contrib.sampling.NeighborSampler")
@only(sampled="The sampler: NodeFlows come from nowhere else.")
def test_reported(cell):
    g = on_dgl.node_flow_graph(ring(50))
    g.ndata["x"], g.ndata["h"] = cell.tensor([[1] * 128] * 50), cell.tensor([[0] * 128] * 50)
    bias = cell.tensor([0], requires_grad=True)

    def reduce(nodes):
        return {"h": nodes.mailbox["m"].mean(1) + bias}

    for flow in on_dgl.node_flows(g, batch_size=5, fanout=3):
        flow.copy_from_parent([["x"], []])
        flow.block_compute(0, lambda edges: {"m": edges.src["x"]}, reduce)
        flow.copy_to_parent([[], ["h"]])
    assert_close(two_gradients(lambda: g.ndata["h"][:10], bias), [[1280], [1280]], cell, "the gradients")


@BUG.xfail
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    weight = cell.tensor([1, 1], requires_grad=True)
    out = forward(graph, cell, weight)
    assert_close(two_gradients(lambda: out, weight), right_gradients(graph), cell, "the gradients")


@BUG.xfail("retained")
@given_graphs(where=lambda graph: graph.edges)
def test_retain_graph(cell, graph):
    weight = cell.tensor([1, 1], requires_grad=True)
    out = forward(graph, cell, weight)
    assert_close(two_gradients(lambda: out, weight, retain_graph=True), right_gradients(graph), cell, "the gradients")


@BUG.xfail("quadratic")
def test_backward_is_linear(cell):
    def work(count):
        g = on_dgl.whole(ring(count), cell)
        bias = cell.tensor([0], requires_grad=True)
        for seeds in on_dgl.seeds_by_batch(g, cell, batch_size=5):
            g.nodes[seeds].data["x"] = g.nodes[seeds].data["x"] + bias
        return elements_in_backward(g.ndata["x"].sum())

    assert_equal(round(math.log2(work(200) / work(100))), 1, "the power of the node count by which backward grows")


@given_graphs(where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    weight = cell.tensor([1, 1], requires_grad=True)
    assert_close(forward(graph, cell, weight), graph.reduced(sum), cell)
    assert_close(two_gradients(lambda: forward(graph, cell, weight), weight), right_gradients(graph), cell)
