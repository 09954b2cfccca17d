"""`to_simple` cannot add up edge features if any holds integers, as the ids on every subgraph do.

It sends all edge fields through a kernel that exists for floats only, and has no way to choose among them.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["dmlc/dgl#3717"],
    symptoms=[Raises("DGLError", r"\(feat->dtype\)\.code == kDG?LFloat", on={"dgl": ">=0.6"}, through=["to_simple"])],
    workaround="Remove the integer edge fields first, such as dgl.EID.",
    severity="low",
    apis=["dgl.to_simple(aggregator)"],
    affects=["dgl.to_simple", "dgl.transforms.ToSimple"],
    triggers=[
        Trigger(
            "dgl.to_simple",
            "copy_edata == True and aggregator in ('sum', 'mean')",
            data="an edge field holds integers, as dgl.EID of a subgraph does",
        ),
        Trigger(
            "dgl.transforms.ToSimple",
            "aggregator in ('sum', 'mean')",
            data="an edge field holds integers, as dgl.EID of a subgraph does",
        ),
    ],
    only={"cpu": "One device: to_simple takes CPU graphs only."},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)

SMALLEST = Graph(2, [(0, 1), (0, 1)], w=[1, 2])


def check(graph, cell, removed=()):
    g, graph = on_dgl.loaded(graph, cell)
    g = g if cell.sampled else g.subgraph(g.nodes())
    for field in removed:
        del g.edata[field]
    merged = dgl.to_simple(g, copy_edata=True, aggregator="sum")
    right = {pair: sum(w for edge, w in zip(graph.edges, graph.w) if edge == pair) for pair in graph.edges}
    assert_close(dict(zip(on_dgl.edge_list(merged), merged.edata["w"])), right, cell, "the weights")


@BUG.xfail
def test_reported(cell):
    check(SMALLEST, cell)


@BUG.xfail
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(SMALLEST, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    """The call stays: its graph has lost the ids."""
    check(graph, cell, removed=[dgl.EID])
