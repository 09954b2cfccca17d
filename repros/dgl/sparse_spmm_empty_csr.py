"""`dgl.sparse.spmm` fails on a matrix without entries if it is held as CSR or CSC, and gives zeros if as COO.

The CPU kernel refuses the null pointer of the empty array of indices.
"""

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("RuntimeError", r"Check +notnull", on={"dgl": ">=1.0"}, cells=["cpu"])],
    workaround="Build the matrix with from_coo.",
    apis=["dgl.DGLGraph.adj"],
    only={"fp32": "Precision plays no part.", "full": "It takes a whole graph."},
    requires={"dgl": ">=1.0"},
    confirmed={"dgl": "1.0.4 1.1.3 2.3.0"},
)


@BUG.xfail
def test_reported(cell):
    matrix = on_dgl.sparse_library().from_csr(cell.ids([0, 0]), cell.ids([]), shape=(1, 1))
    assert_close(matrix @ cell.tensor([[3]]), [[0]], cell)


def test_workaround(cell):
    matrix = on_dgl.sparse_library().from_coo(cell.ids([]), cell.ids([]), shape=(1, 1))
    assert_close(matrix @ cell.tensor([[3]]), [[0]], cell)
