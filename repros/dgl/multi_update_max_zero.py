"""`multi_update_all` with `max` gives 0 to a node whose messages are all negative.

Each relation pads the nodes that it does not reach with 0, and the maximum across relations takes that for a message.
The fix misses a relation without any edges, which is common in a batch.
"""

import dgl
import dgl.function as fn
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import HeteroGraph, assert_close, given_hetero_graphs, meets, on_dgl

BUG = Bug(
    source="dmlc/dgl#3564",
    symptoms=[
        WrongValue(on={"dgl": ">=0.5,<0.8"}),
        WrongValue(on={"dgl": ">=0.8"}, cells=["sampled"]),
        WrongValue(on={"dgl": ">=0.6"}, label="empty"),
    ],
    workaround="Pad each relation's result with -inf, take the maximum yourself, and only then replace -inf with 0.",
    severity="medium",
    apis=["dgl.DGLGraph.multi_update_all"],
    triggers=[
        Trigger(
            "dgl.DGLGraph.multi_update_all",
            "cross_reducer in ('max', 'min')",
            data="a node's messages are all negative (for min, positive), and a relation brings it none",
        )
    ],
    fix="dmlc/dgl#3581, where every relation has edges",
    requires={"dgl": ">=0.6"},  # DGL 0.5 skips message passing where there is no edge.
    confirmed={
        "dgl": "0.6.0 0.6.1 0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"
    },
)

AB, BB = ("a", "s", "b"), ("b", "t", "b")
REPORTED = HeteroGraph({"a": 1, "b": 2}, {AB: [(0, 0)], BB: [(0, 1)]}, x={"a": [[-1]], "b": [[-2], [0]]})


def built_in(g):
    g.multi_update_all({key: (fn.copy_u("x", "m"), fn.max("m", "out")) for key in (AB, BB)}, "max")
    return {"b": g.dstnodes["b"].data["out"]}


def padded(g):
    parts = [dgl.ops.copy_u_max(g[key], g.srcnodes[key[0]].data["x"]) for key in (AB, BB)]
    unreached = torch.stack([g.in_degrees(etype=key) == 0 for key in (AB, BB)])[..., None]
    largest = torch.max(*torch.stack(parts).masked_fill(unreached, float("-inf")))
    return {"b": largest.masked_fill(unreached[0] & unreached[1], 0)}


@BUG.xfail
def test_reported(cell):
    assert_close(on_dgl.per_node(built_in, REPORTED, cell)["b"], [[-1], [-2]], cell)


@BUG.xfail(when=lambda graph: min(map(min, graph.reduced(max)["b"])) < 0)
@meets("multi_update_max_no_nodes")
@given_hetero_graphs(REPORTED, where=lambda graph: graph.edges[AB] and graph.edges.get(BB))
def test_any_graph(cell, graph):
    assert_close(on_dgl.per_node(built_in, graph, cell)["b"], graph.reduced(max)["b"], cell)


@BUG.xfail("empty")
@meets("multi_update_max_no_nodes")
def test_relation_without_edges(cell):
    graph = HeteroGraph({"a": 1, "b": 1}, {AB: [(0, 0)], BB: []}, x={"a": [[-1]], "b": [[0]]})
    assert_close(on_dgl.per_node(built_in, graph, cell)["b"], [[-1]], cell)


@given_hetero_graphs(REPORTED, where=lambda graph: BB in graph.edges)
def test_workaround(cell, graph):
    assert_close(on_dgl.per_node(padded, graph, cell)["b"], graph.reduced(max)["b"], cell)
