"""Backward through a sum or mean of segments fails if the last is empty, as when a batch's last graph has no edges.

The backward pass marks the row at which each segment starts, and an empty last one starts past the end.
"""

import dgl
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#2610",
    symptoms=[
        Raises(
            "RuntimeError",
            r"index (\d+) is out of bounds for dimension 0 with size \1\b",
            on={"dgl": "==0.5.3"},
            cells=["cpu"],
        ),
        Raises("RuntimeError", r"device-side assert triggered", on={"dgl": "==0.5.3"}, cells=["cuda"]),
    ],
    workaround="Add a last segment of one row, and drop its result.",
    severity="low",
    apis=["dgl.ops.segment_reduce"],
    affects=[
        "dgl.ops.segment_reduce",
        "dgl.ops.segment_softmax",
        "dgl.readout_edges",
        "dgl.readout_nodes",
        "dgl.broadcast_edges",
        "dgl.max_edges",
        "dgl.mean_edges",
        "dgl.softmax_edges",
        "dgl.sum_edges",
    ],
    triggers=[
        Trigger(
            "dgl.ops.segment_reduce",
            "reducer in ('sum', 'mean')",
            data="the last segment is empty, and the rows require grad",
        ),
        Trigger(
            ["dgl.readout_edges", "dgl.sum_edges", "dgl.mean_edges", "dgl.softmax_edges"],
            data="the last graph of a batch has no edges, and their features require grad",
        ),
    ],
    fix="dmlc/dgl#2610",
    confirmed={"dgl": "0.5.3"},
    clean={"dgl": "0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)

REPORTED = Graph(3, [(0, 0), (1, 0)], x=[[1], [1], [1]])


def padded(lengths, rows):
    return dgl.ops.segment_reduce(
        torch.cat([lengths, lengths.new_ones(1)]), torch.cat([rows, rows.new_zeros(1, rows.size(1))])
    )[:-1]


def check(reduce, graph, cell):
    def layer(g):  # A node's messages are its segment.
        u, v = g.edges()
        return reduce(g.in_degrees(), g.srcdata["x"][u[v.argsort()]])

    x = cell.tensor(graph.x, requires_grad=True)
    on_dgl.per_node(layer, graph, cell, x).sum().backward()
    assert_close(x.grad[:, 0], graph.out_degrees, cell, "the gradient")


@BUG.xfail
def test_reported(cell):
    check(dgl.ops.segment_reduce, REPORTED, cell)


@BUG.xfail(when=lambda graph: 0 in graph.in_degrees)
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    check(dgl.ops.segment_reduce, graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    """The call stays: its last segment has a row."""
    check(padded, graph, cell)
