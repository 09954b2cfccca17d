"""Global negative sampling kills the process on a graph with more edges than pairs of nodes, and raises with as many.

It counts parallel edges in the share of pairs that are taken. Above 1, that makes the number of draws negative.
"""

import dgl

from gnnrepro import Bug, Crashes, Raises
from gnnrepro.harness import Graph, assert_equal, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Crashes(on={"dgl": ">=0.8"}),
        Raises("IndexError", r"index -1 is out of bounds", on={"dgl": ">=0.8"}, label="as many"),
    ],
    workaround="Sample from dgl.to_simple(g), unless that graph is complete.",
    apis=["dgl.sampling.global_uniform_negative_sampling"],
    only={"cpu": "to_simple needs a CPU.", "fp32": "No feature is computed.", "sampled": "It is a sampler."},
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)


def negatives(copies, prepare=lambda g: g):
    u, v = dgl.sampling.global_uniform_negative_sampling(prepare(on_dgl.structure(Graph(2, [(0, 1)] * copies))), 50)
    return list(zip(u.tolist(), v.tolist()))


@BUG.xfail
def test_reported(cell):
    assert_equal(negatives(5), [(1, 0)], "the pairs")


@BUG.xfail("as many")
def test_as_many_edges_as_pairs(cell):
    assert_equal(negatives(4), [(1, 0)], "the pairs")


def test_workaround(cell):
    assert_equal(negatives(5, dgl.to_simple), [(1, 0)], "the pairs")
