"""`LaborSampler` fails on a fan-out of -1, and the process dies once that error is freed.

For a relation that needs no draws, C++ hands back a null array of weights. One without seeds may be such too.
"""

import gc
from contextlib import suppress

import dgl

from gnnrepro import Bug, Crashes, Trigger
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Crashes(on={"dgl": ">=1.0,<1.1.2"})],
    severity="medium",
    workaround="Use NeighborSampler for such layers.",
    apis=["dgl.dataloading.LaborSampler"],
    triggers=[Trigger("dgl.dataloading.LaborSampler", "-1 in fanouts")],
    fix="dmlc/dgl#5885, a change for speed that mends this on the way",
    only={
        "fp32": "No floats: it dies on a graph without features.",
        "sampled": "The sampler: the fault is in LaborSampler.",
    },
    confirmed={"dgl": "1.0.4 1.1.1"},
    clean={"dgl": "1.1.2 1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(1, 0)])


def edges(graph, cell, sampler):
    with suppress(AttributeError):
        return sampler.sample(on_dgl.structure(graph, cell.device), cell.ids([0]))[2][0].num_edges()
    gc.collect()


@BUG.xfail
def test_reported(cell):
    assert_equal(edges(REPORTED, cell, dgl.dataloading.LaborSampler([-1])), 1, "the number of edges")


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    assert_equal(edges(graph, cell, dgl.dataloading.NeighborSampler([-1])), graph.in_degrees[0], "the number of edges")
