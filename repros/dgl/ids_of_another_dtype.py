"""Node or edge ids are int64 and the graph's are int32, or the other way round.

A graph takes its `idtype` from what it was built from. SciPy's matrices, and NumPy's arrays on Windows, give int32.
"""

import dgl
import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="dmlc/dgl#4132",
    related=["awslabs/dgl-lifesci#177", "je-dbl/GNN-RecSys#5"],
    mistake=True,
    symptoms=[
        Raises(
            "DGLError",
            r"Expect argument .* to have data type torch\.int(32|64)( and device context (\S+))?\. But got "
            r"torch\.int(?!\1)\d+",
            on={"dgl": ""},
        )
    ],
    workaround="Convert the graph with `g.long()`, or the ids with `ids.to(g.idtype)`.",
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def graph():
    return dgl.graph(([0], [1]), idtype=torch.int32)


@BUG.xfail
def test_reported(cell):
    assert_equal(graph().in_degrees(cell.ids([1])), [1])


def test_workaround(cell):
    assert_equal(graph().long().in_degrees(cell.ids([1])), [1])
