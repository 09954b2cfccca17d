"""`lap_pe` skips eigenvectors where an eigenvalue is repeated, as in a ring or a batch, or it fails.

It runs ARPACK's solver for general matrices, from one random vector and to a tolerance of 0.01. That finds one vector
for each distinct eigenvalue, and mostly stops before rounding has brought up the others.
"""

import dgl
import torch

from gnnrepro import Bug, Raises, WrongValue
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["dmlc/dgl#5855"],
    symptoms=[WrongValue(on={"dgl": ">=2.0"}), Raises("ArpackError", r"ARPACK error", on={"dgl": ">=2.0"})],
    workaround="Use torch.linalg.eigh on the dense Laplacian.",
    apis=["dgl.lap_pe"],
    affects=["dgl.lap_pe", "dgl.transforms.LapPE"],
    only={"cpu": "SciPy computes it.", "fp32": "SciPy computes it.", "full": "It takes a whole graph."},
    confirmed={"dgl": "2.3.0"},
    clean={"dgl": "1.1.3"},
)

STEPS = [(node, (node + 1) % 20) for node in range(20)]
RING = Graph(20, STEPS + [(v, u) for u, v in STEPS])
RIGHT = [0.0489435, 0.0489435]  # 1 - cos(2 pi / 20), for a sine and for a cosine.


@BUG.xfail
def test_reported(cell):
    for _ in range(3):  # It starts from a random vector.
        assert_close(dgl.lap_pe(on_dgl.structure(RING), 2, return_eigval=True)[1], RIGHT, cell, "the eigenvalues")


def test_workaround(cell):
    laplacian = torch.eye(20) - on_dgl.structure(RING).adj_external().to_dense() / 2
    assert_close(torch.linalg.eigh(laplacian)[0][1:3], RIGHT, cell, "the eigenvalues")
