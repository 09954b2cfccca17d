"""A saved graph does not load if a bfloat16 feature is empty, as the edge features of a graph without edges are.

An empty tensor is made anew from the name of its dtype, and DGL's name for bfloat16's type code is "handle".
"""

import tempfile

import dgl
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("AttributeError", r"has no attribute 'handle16'", on={"dgl": ">=0.6"}, cells=["bf16"])],
    workaround="Save the features in float32, and cast them after loading.",
    severity="low",
    apis=["dgl.save_graphs", "dgl.load_graphs"],
    triggers=[Trigger("dgl.load_graphs", data="a saved graph has edge features and no edges")],
    requires={"dgl": ">=0.6"},  # Not tried on older releases.
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def check(graph, cell, saved_as):
    g, graph = on_dgl.loaded(graph, cell)
    g.edata["w"] = g.edata["w"].to(saved_as)
    with tempfile.TemporaryDirectory() as folder:
        dgl.save_graphs(f"{folder}/graphs", [g])
        assert_equal(dgl.load_graphs(f"{folder}/graphs")[0][0].edata["w"].to(cell.dtype), graph.w, "the weights")


@BUG.xfail
def test_reported(cell):
    check(Graph(2, []), cell, cell.dtype)


@BUG.xfail(when=lambda graph: not graph.edges)
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, cell.dtype)


@given_graphs()
def test_workaround(cell, graph):
    check(graph, cell, torch.float32)
