"""`segment_reduce` gives no rows for empty segments at the end, so `sum_edges` loses a batch's last graphs.

It passes messages on a graph from rows to segments, and lets DGL infer the number of segments from the edges.
"""

import torch
from dgl.ops import segment

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, meets, on_dgl

BUG = Bug(
    source="dmlc/dgl#2228",
    symptoms=[
        WrongValue(on={"dgl": ">=0.5,<0.5.3"}),
        Raises(
            "RuntimeError",
            r"repeats must have the same size as input",
            on={"dgl": ">=0.5,<0.5.3"},
            through=["segment_softmax"],
        ),
    ],
    workaround="Add a last segment of one row, and drop its result.",
    severity="medium",
    apis=["dgl.ops.segment.segment_reduce"],
    affects=[
        "dgl.ops.segment.segment_reduce",
        "dgl.ops.segment.segment_softmax",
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
            ["dgl.ops.segment.segment_reduce", "dgl.ops.segment.segment_softmax"], data="the last segment is empty"
        ),
        Trigger(
            ["dgl.readout_edges", "dgl.sum_edges", "dgl.mean_edges", "dgl.max_edges", "dgl.softmax_edges"],
            data="the last graph of a batch has no edges",
        ),
    ],
    fix="dmlc/dgl#2228",
    confirmed={"dgl": "0.5.0 0.5.1"},
    clean={"dgl": "0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)

REPORTED = Graph(4, [(0, 1), (1, 1), (0, 2)], x=[[1], [2], [0], [0]])


def padded(lengths, rows):
    return segment.segment_reduce(
        torch.cat([lengths, lengths.new_ones(1)]), torch.cat([rows, rows.new_zeros(1, rows.size(1))])
    )[:-1]


def neighbour_sums(reduce, graph, cell):
    """A node's messages are its segment."""

    def layer(g):
        u, v = g.edges()
        return reduce(g.in_degrees(), g.srcdata["x"][u[v.argsort()]])

    return on_dgl.per_node(layer, graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(neighbour_sums(segment.segment_reduce, REPORTED, cell), [[0], [3], [1], [0]], cell)


@BUG.xfail(when=lambda graph: 0 in graph.in_degrees)
@meets("update_all_skips_edgeless", when=lambda graph: 0 in graph.in_degrees)
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    assert_close(neighbour_sums(segment.segment_reduce, graph, cell), graph.reduced(sum), cell)


@BUG.xfail
def test_softmax(cell):
    def layer(g):  # The edges are in the order of their destinations already.
        return segment.segment_softmax(g.in_degrees(), g.edata["w"][:, None])

    graph = Graph(4, [(0, 1), (2, 1), (0, 2)], w=[1, 1, 1])
    assert_close(on_dgl.per_edge(layer, graph, cell), [[0.5], [0.5], [1]], cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    assert_close(neighbour_sums(padded, graph, cell), graph.reduced(sum), cell)
