"""With edge weights, the random walk of `SIGNDiffusion` gives NaN to a node without in-edges, and then spreads it.

It divides by the sum of the incoming weights. Without weights, such a node gets 0.
"""

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.8.1"})],
    workaround='Normalise the weights yourself, and use diffuse_op="raw".',
    severity="medium",
    apis=["dgl.transforms.SIGNDiffusion"],
    triggers=[
        Trigger(
            "dgl.transforms.SIGNDiffusion", "diffuse_op == 'rw' and eweight_name != None", data="a node has no in-edges"
        )
    ],
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(0, 1)], x=[[3], [5]], w=[2])


def built_in(g):
    return dgl.transforms.SIGNDiffusion(1, "x", "out", "w", "rw")(g).ndata["out_1"]


def normalised_first(g):
    g.edata["w"] = dgl.ops.e_div_v(g, g.edata["w"], dgl.ops.copy_e_sum(g, g.edata["w"]))
    return dgl.transforms.SIGNDiffusion(1, "x", "out", "w", "raw")(g).ndata["out_1"]


def check(diffuse, graph, cell):
    g, graph = on_dgl.loaded(graph, cell)
    totals = graph.reduced(sum, [[w] for w in graph.w])
    shares = [[w / totals[v][0] * x for x in graph.x[u]] for (u, v), w in zip(graph.edges, graph.w)]
    assert_close(diffuse(g), graph.reduced(sum, shares), cell, scale=4)


@BUG.xfail
def test_reported(cell):
    check(built_in, REPORTED, cell)


@BUG.xfail(when=lambda graph: 0 in graph.in_degrees)
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    check(built_in, Graph(graph.num_nodes, graph.edges, graph.x), cell)  # With weights that are all positive.


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(normalised_first, Graph(graph.num_nodes, graph.edges, graph.x), cell)
