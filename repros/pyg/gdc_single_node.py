"""`GDC` fails on a graph of one node.

It squeezes the batch dimension from a dense adjacency matrix, and with it both dimensions of size 1.
"""

from torch_geometric.transforms import GDC

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_close, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("RuntimeError", r"at least (2 dimensions|1D)", on={"torch-geometric": ">=2.4"})],
    workaround="Add an isolated node first.",
    apis=["torch_geometric.transforms.GDC"],
    requires={"torch-geometric": ">=2.4"},  # Older releases need numba for it.
    only={"fp32": "It prepares data, before any cast.", "full": "It takes the whole graph."},
    confirmed={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


@BUG.xfail
def test_reported(cell):
    assert_close(GDC()(on_pyg.structure(Graph(1, [])).to(cell.device)).edge_attr, [1], cell, "the weight of its loop")


def test_workaround(cell):
    data = on_pyg.structure(Graph(2, [])).to(cell.device)
    kept = {"method": "threshold", "eps": 0.1}
    assert_close(GDC(sparsification_kwargs=kept)(data).edge_attr, [1, 1], cell, "the weights of the loops")
