"""`HGTLoader` fails on a batch that reaches no node of some type.

The sampler leaves that type out of its answer, and the loader looks up every type.
"""

from torch_geometric.loader import HGTLoader

from gnnrepro import Bug, Raises
from gnnrepro.harness import HeteroGraph, assert_equal, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#5323",
    related=["pyg-team/pytorch_geometric#7584"],
    fix="pyg-team/pytorch_geometric#7087, in 2.4.0",
    requires={"torch-sparse": ""},
    symptoms=[Raises("KeyError", r"'[ab]'", on={"torch-geometric": ">=2.0,<2.4"})],
    workaround="Use batches that are large enough to reach every type.",
    apis=["torch_geometric.loader.HGTLoader"],
    only={"cpu": "PyG samples on the CPU.", "fp32": "Ids are compared.", "sampled": "It takes a loader."},
    confirmed={"torch-geometric": "2.0.2 2.3.1"},
    clean={"torch-geometric": "2.4.0 2.6.1 2.7.0"},
)


def seeds(cell, nodes):
    data = on_pyg.whole(HeteroGraph({"a": 1, "b": 2}, {("a", "r", "b"): [(0, 1)]}), cell)
    return [batch["b"].x for batch in HGTLoader(data, [1], ("b", cell.ids(nodes)), batch_size=2)]


@BUG.xfail
def test_reported(cell):
    assert_equal(seeds(cell, [0]), [[[3, -1]]])


def test_workaround(cell):
    assert_equal(seeds(cell, [0, 1]), [[[3, -1], [4, 2]]])
