"""`dgl.batch` drops the edge fields if none of its graphs has an edge, so the model fails on such a batch.

It takes the fields from the graphs that have edges. The same goes for each relation and each type of node.
"""

import dgl
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#2527",
    symptoms=[Raises("KeyError", r"'[ewx]'", on={"dgl": ">=0.5,<0.6"})],
    severity="low",
    workaround="Concatenate the field yourself, and set it on the batch.",
    apis=["dgl.batch"],
    affects=["dgl.batch", "dgl.unbatch"],
    triggers=[Trigger("dgl.batch", data="no graph in the batch has an edge, or a node of some type")],
    fix="dmlc/dgl#2527",
    requires={"dgl": ">=0.5"},  # Before, a graph without edges could hold no edge field.
    confirmed={"dgl": "0.5.0 0.5.1 0.5.2 0.5.3"},
    clean={"dgl": "0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)

ATOM = Graph(1, [])


def check(graph, cell, batched):
    g, graph = on_dgl.loaded(graph, cell)
    assert_equal(batched([g, g]).edata["w"], graph.w * 2, "the weights")


def with_weights(graphs):
    batch = dgl.batch(graphs)
    batch.edata["w"] = torch.cat([g.edata["w"] for g in graphs])
    return batch


@BUG.xfail
def test_reported(cell):
    check(ATOM, cell, lambda graphs: dgl.batch(graphs))


@BUG.xfail(when=lambda graph: not graph.edges)
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, dgl.batch)


@given_graphs()
def test_workaround(cell, graph):
    check(graph, cell, with_weights)
