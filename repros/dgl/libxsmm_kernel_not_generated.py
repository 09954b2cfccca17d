"""Message passing on a CPU raises "Failed to generate libxsmm kernel", on some processors.

DGL has libxsmm generate its SpMM kernel at run time, and does not fall back on its own where libxsmm has none for the
processor. On one with AVX2 and no AVX-512, DGL 1.1.1 sums, and fails for `max` and `min`.
"""

import dgl
import dgl.function as fn

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_close, given_graphs, needs, on_dgl

BUG = Bug(
    source="dmlc/dgl#5960",
    related=["dmlc/dgl#3459", "dmlc/dgl#3499", "dmlc/dgl#4428"],
    symptoms=[
        Raises(
            "DGLError",
            r"Failed to generate libxsmm kernel",
            on={"dgl": ">=0.7,<1.1.2"},
            cells=["cpu"],
            machine="the CPU and the build of DGL",
        )
    ],
    everywhere=True,
    severity="low",
    workaround="Call `dgl.use_libxsmm(False)` at the start of the program, or upgrade to DGL 1.1.3.",
    apis=["dgl.DGLGraph.update_all"],
    affects=["dgl"],
    requires={"dgl": ">=0.7"},  # The first to use libxsmm.
    only={"cpu": "One device: libxsmm has only CPU kernels."},
    confirmed={"dgl": "1.1.1"},
    clean={"dgl": "1.1.3 2.3.0"},
)

REPORTED = Graph(3, [(0, 2), (1, 2), (2, 0), (2, 1)])


def maxima(graph, cell):
    return on_dgl.update_all(fn.copy_u("x", "m"), fn.max("m", "out"), graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(maxima(REPORTED, cell), REPORTED.reduced(max), cell)


@needs("dgl.use_libxsmm")
@given_graphs(REPORTED)
def test_workaround(cell, graph):
    dgl.use_libxsmm(False)
    try:
        assert_close(maxima(graph, cell), graph.reduced(max), cell)
    finally:
        dgl.use_libxsmm(True)
