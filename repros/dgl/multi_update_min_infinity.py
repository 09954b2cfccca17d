"""`multi_update_all` with `min` leaves infinity in every output field but one, at nodes without messages.

The padding is replaced with 0 after the relations are merged, in whichever field comes first in a set of their names.
"""

import dgl.function as fn
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import HeteroGraph, assert_close, given_hetero_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#5873",
    symptoms=[WrongValue(on={"dgl": ">=0.8,<1.1.2"}, varies=True)],
    workaround="Call multi_update_all once for each output field.",
    severity="medium",
    apis=["dgl.DGLGraph.multi_update_all"],
    triggers=[
        Trigger(
            "dgl.DGLGraph.multi_update_all",
            data="it reduces with min or max into several fields, and a node gets no message",
            beside=["dgl.function.min", "dgl.function.max"],
        )
    ],
    fix="dmlc/dgl#5884",
    requires={"dgl": ">=0.6"},  # DGL 0.5 skips message passing where there is no edge.
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1"},
    clean={"dgl": "0.6.0 0.6.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)

AB, BB = ("a", "s", "b"), ("b", "t", "b")
REPORTED = HeteroGraph({"a": 4, "b": 4}, {AB: [(0, 0), (1, 0), (2, 2), (3, 2)], BB: [(0, 1), (1, 1), (2, 3), (3, 3)]})


def check(graph, cell, calls):
    def layer(g):
        for relations in calls:
            g.multi_update_all({key: (fn.copy_u("x", "m"), fn.min("m", key[1])) for key in relations}, "min")
        return {"b": torch.stack([g.dstnodes["b"].data[key[1]] for key in (AB, BB)], 1)}

    right = [HeteroGraph(graph.num_nodes, {key: graph.edges[key]}, graph.x).reduced(min)["b"] for key in (AB, BB)]
    assert_close(on_dgl.per_node(layer, graph, cell)["b"], list(zip(*right)), cell)


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, calls=[[AB, BB]])


@BUG.xfail(when=lambda graph: min(len(set(graph.dst[key])) for key in (AB, BB)) < graph.num_nodes["b"])
@given_hetero_graphs(REPORTED, where=lambda graph: BB in graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell, calls=[[AB, BB]])


@given_hetero_graphs(REPORTED, where=lambda graph: BB in graph.edges)
def test_workaround(cell, graph):
    check(graph, cell, calls=[[AB], [BB]])
