"""The graph has no feature of the name that the code reads.

A `KeyError` from DGL's `frame.py` names the field that is missing from `ndata` or `edata`.
"""

import dgl
import dgl.function as fn

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="dmlc/dgl#2280",
    related=["dmlc/dgl#2053", "dmlc/dgl#1304"],
    mistake=True,
    symptoms=[Raises("KeyError", r"^'(?!_ID')\w+'$", through=["_columns"], on={"dgl": ""})],
    workaround="Store it first, under that name. `print(g)` shows the fields that the graph has.",
    causes={
        'It has another name, such as "feat"': "it is in `g.ndata.keys()`",
        "It was stored on the edges, or on another type": "it is in `g.nodes[type].data` for each type read",
        "It was stored inside `local_scope`, or before a transform that drops features": (
            "it is there just before the call"
        ),
    },
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def summed(name, cell):
    g = dgl.graph(([0], [1]))
    g.ndata["feat"] = cell.tensor([1, 3])
    g.update_all(fn.copy_u(name, "m"), fn.sum("m", "out"))
    return g.ndata["out"]


@BUG.xfail
def test_reported(cell):
    assert_close(summed("h", cell), [0, 1], cell)


def test_workaround(cell):
    assert_close(summed("feat", cell), [0, 1], cell)
