"""`LaborSampler` fails on a fan-out of -1, and the process dies once that error is freed.

For a relation that needs no draws, C++ hands back a null array of weights. One without seeds may be such too.
"""

import gc
from contextlib import suppress

import dgl

from gnnrepro import Bug, Crashes
from gnnrepro.harness import Graph, assert_equal, on_dgl

BUG = Bug(
    source="dmlc/dgl#5885",
    symptoms=[Crashes(on={"dgl": ">=1.0,<1.1.2"})],
    workaround="Use NeighborSampler for such layers.",
    apis=["dgl.dataloading.LaborSampler"],
    fix="dmlc/dgl#5885",
    only={"fp32": "No feature is computed.", "sampled": "It is the sampler."},
    confirmed={"dgl": "1.0.4 1.1.1"},
    clean={"dgl": "1.1.2 1.1.3 2.3.0"},
)


def edges(cell, sampler):
    with suppress(AttributeError):
        return sampler.sample(on_dgl.structure(Graph(2, [(1, 0)]), cell.device), cell.ids([0]))[2][0].num_edges()
    gc.collect()


@BUG.xfail
def test_reported(cell):
    assert_equal(edges(cell, dgl.dataloading.LaborSampler([-1])), 1, "the number of edges")


def test_workaround(cell):
    assert_equal(edges(cell, dgl.dataloading.NeighborSampler([-1])), 1, "the number of edges")
