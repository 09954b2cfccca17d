"""Node or edge ids are given as floats.

`torch.Tensor(...)`, an empty list and a table with a missing value all give floats.
"""

import dgl
import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="dmlc/dgl#5749",
    mistake=True,
    symptoms=[
        Raises(
            "DGLError",
            r"Expect argument .* to have data type .*[Bb]ut got torch\.float"
            r"|Expect idtype to be a framework object of int32/int64",
            on={"dgl": ""},
        )
    ],
    workaround="Call `.long()` on them.",
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def edges_after(ids):
    g = dgl.graph(([0], [1]))
    g.add_edges(ids, ids)
    return g.num_edges()


@BUG.xfail
def test_reported(cell):
    assert_equal(edges_after(torch.Tensor([1])), 2)


def test_workaround(cell):
    assert_equal(edges_after(torch.Tensor([1]).long()), 2)
