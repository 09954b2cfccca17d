"""With edge weights, `random_walk_pe` overweights parallel edges, and fails on a graph with one edge.

It multiplies the summed weights by the number of edges once more, and `squeeze` turns one weight into a scalar.
The weights go to SciPy as they are, so bfloat16 fails too, as does float16 with a recent SciPy.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, meets, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        WrongValue(on={"dgl": ">=1.1.2"}, cells=["fp32", "amp"]),
        WrongValue(on={"dgl": ">=1.1.2", "scipy": "<1.15"}, cells=["fp16"]),
        Raises("TypeError", r"unsupported ScalarType BFloat16", on={"dgl": ">=0.8.1"}, cells=["bf16"], label="half"),
        Raises(
            "ValueError",
            r"scipy\.sparse does not support dtype float16",
            on={"dgl": ">=0.8.1", "scipy": ">=1.15"},
            cells=["fp16"],
            label="half",
        ),
        Raises("TypeError", r"len\(\) of unsized object", on={"dgl": ">=0.8.1"}, label="one edge"),
        Raises("ValueError", r"Inexact indices into sparse", on={"dgl": ">=0.8.1"}, label="one edge"),
    ],
    workaround='Merge parallel edges first, in float32, with to_simple(g, copy_edata=True, aggregator="sum").',
    severity="medium",
    apis=["dgl.random_walk_pe"],
    affects=["dgl.random_walk_pe", "dgl.transforms.RandomWalkPE"],
    triggers=[
        Trigger(
            ["dgl.random_walk_pe", "dgl.transforms.RandomWalkPE"],
            "eweight_name != None",
            data="a graph has parallel edges, or only one edge",
        )
    ],
    only={"cpu": "One device: the weights are handed to SciPy as they are."},
    requires={"dgl": ">=1.1.2"},  # Before, it fails with a recent SciPy; see random_walk_pe_scipy.
    confirmed={"dgl": "1.1.2 1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(0, 0), (0, 1), (0, 1)], w=[2, 1, 1])


def merged(g):
    g.edata.pop(dgl.EID, None)  # See to_simple_integer_features.
    g.edata["w"] = g.edata["w"].float()
    return dgl.to_simple(g, copy_edata=True, aggregator="sum")


def check(graph, cell, prepare=lambda g: g):
    """The chance of being back after one step is the share of a node's outgoing weight that its loops have."""
    g, graph = on_dgl.loaded(graph, cell)
    leaving = [[(v, w) for (u, v), w in zip(graph.edges, graph.w) if u == node] for node in graph.nodes]
    right = [[sum(w for v, w in own if v == u) / max(sum(w for _, w in own), 1)] for u, own in enumerate(leaving)]
    assert_close(dgl.random_walk_pe(prepare(g), 1, "w"), right, cell)


@BUG.xfail
@meets("random_walk_pe_weights", "half")
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail("half")
def test_single_edges(cell):
    check(Graph(2, [(0, 0), (0, 1)]), cell)


@BUG.xfail("one edge")
def test_one_edge(cell):
    check(Graph(1, [(0, 0)]), cell)


@BUG.xfail(when=lambda graph: any(graph.edges.count((u, v)) > 1 and (u, u) in graph.edges for u, v in graph.edges))
@meets("random_walk_pe_weights", "half")
@given_graphs(REPORTED, where=lambda graph: len(graph.edges) > 1)
def test_any_graph(cell, graph):
    check(Graph(graph.num_nodes, graph.edges), cell)  # With weights that are all positive.


@given_graphs(REPORTED, where=lambda graph: len(set(graph.edges)) > 1)
def test_workaround(cell, graph):
    """The call stays: its graph has no parallel edges."""
    check(Graph(graph.num_nodes, graph.edges), cell, merged)
