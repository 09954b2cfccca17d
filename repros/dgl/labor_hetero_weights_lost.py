"""On a graph with several relations, the blocks of `LaborSampler` lack the weights that importance sampling needs.

They are assigned into the dict that `edata` returns, which is a copy. The sum over sampled neighbours is then biased.
"""

import dgl

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import HeteroGraph, assert_close, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["dmlc/dgl#4241"],
    symptoms=[WrongValue(on={"dgl": ">=1.0"})],
    workaround="Call dgl.sampling.sample_labors, which returns the weights.",
    apis=["dgl.dataloading.LaborSampler"],
    only={"fp32": "No feature is computed.", "sampled": "It is the sampler."},
    confirmed={"dgl": "1.0.4 1.1.3 2.3.0"},
)

REPORTED = HeteroGraph({"a": 2, "b": 1}, {("a", name, "b"): [(0, 0), (1, 0)] for name in "st"})


@BUG.xfail
def test_reported(cell):
    sampler = dgl.dataloading.LaborSampler([2], importance_sampling=1)
    _, _, (block,) = sampler.sample(on_dgl.structure(REPORTED, cell.device), {"b": cell.ids([0])})
    assert_close(block.edges["s"].data.get("edge_weights"), [1, 1], cell, "the weights")


def test_workaround(cell):
    g = on_dgl.structure(REPORTED, cell.device)
    assert_close(dgl.sampling.sample_labors(g, {"b": cell.ids([0])}, 2, importance_sampling=1)[1][0], [1, 1], cell)
