"""The built-in `copy_u` refuses integer and boolean features, which a user-defined function copies.

Even a plain copy goes through the kernels, and those exist for floats only.
"""

import dgl.function as fn

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="dmlc/dgl#3717",
    related=["dmlc/dgl#4039"],
    pitfall=True,
    symptoms=[Raises("DGLError", r"\(out->dtype\)\.code == kDG?LFloat", on={"dgl": ">=0.5"})],
    severity="low",
    workaround='Use a function of your own: lambda edges: {"out": edges.src["label"]}.',
    apis=["dgl.function.copy_u", "dgl.DGLGraph.apply_edges"],
    triggers=[
        Trigger(
            "dgl.function.copy_u", beside=["dgl.DGLGraph.apply_edges"], data="the feature holds integers or booleans"
        )
    ],
    only={"fp32": "Fixed dtype: the features that it refuses are integers."},
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.5.3 0.6.0 0.6.1 0.8.0.post1 0.9.0 0.9.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


def check(graph, cell, copy):
    def layer(g):
        g.srcdata["label"] = g.srcdata["x"][:, 0].long()
        g.apply_edges(copy)
        return g.edata["out"]

    assert_equal(on_dgl.per_edge(layer, graph, cell), [graph.x[u][0] for u in graph.src])


@BUG.xfail
def test_reported(cell):
    check(Graph(6, [(0, 1), (0, 2), (1, 2), (5, 0)]), cell, fn.copy_u("label", "out"))


@BUG.xfail
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, fn.copy_u("label", "out"))


@given_graphs()
def test_workaround(cell, graph):
    check(graph, cell, lambda edges: {"out": edges.src["label"]})
