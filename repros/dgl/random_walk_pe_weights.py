"""With edge weights, `random_walk_pe` overweights parallel edges, and fails on a graph with one edge.

It multiplies the summed weights by the number of edges once more, and `squeeze` turns one weight into a scalar.
"""

import dgl

from gnnrepro import Bug, Raises, WrongValue
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        WrongValue(on={"dgl": ">=1.1.2"}),
        Raises("TypeError", r"len\(\) of unsized object", on={"dgl": ">=0.8.1"}, label="one edge"),
        Raises("ValueError", r"Inexact indices into sparse", on={"dgl": ">=0.8.1"}, label="one edge"),
    ],
    workaround='Merge parallel edges first, with to_simple(g, copy_edata=True, aggregator="sum").',
    apis=["dgl.random_walk_pe"],
    affects=["dgl.random_walk_pe", "dgl.transforms.RandomWalkPE"],
    only={"cpu": "SciPy computes it.", "fp32": "SciPy computes it.", "full": "It takes a whole graph."},
    requires={"dgl": ">=1.1.2"},  # Before, it fails with a recent SciPy; see random_walk_pe_scipy.
    confirmed={"dgl": "1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(0, 0), (0, 1), (0, 1)], w=[2, 1, 1])


@BUG.xfail
def test_reported(cell):
    assert_close(dgl.random_walk_pe(on_dgl.whole(REPORTED, cell), 1, "w"), [[0.5], [0]], cell)


@BUG.xfail("one edge")
def test_one_edge(cell):
    assert_close(dgl.random_walk_pe(on_dgl.whole(Graph(1, [(0, 0)]), cell), 1, "w"), [[1]], cell)


def test_workaround(cell):
    g = dgl.to_simple(on_dgl.whole(REPORTED, cell), copy_edata=True, aggregator="sum")
    assert_close(dgl.random_walk_pe(g, 1, "w"), [[0.5], [0]], cell)
