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
    workaround="Leave such graphs out of the transform.",
    apis=["torch_geometric.transforms.GDC"],
    requires={"torch-geometric": ">=2.4"},  # Older releases need numba for it.
    only={"fp32": "It prepares data, before any cast.", "full": "It takes the whole graph."},
    confirmed={},
)


@BUG.xfail
def test_reported(cell):
    assert_close(GDC()(on_pyg.structure(Graph(1, [])).to(cell.device)).edge_attr, [1], cell, "the weight of its loop")
