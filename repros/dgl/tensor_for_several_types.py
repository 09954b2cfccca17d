"""`g.ndata[name] = tensor` is refused on a graph with several node types, as `edata` is with several edge types.

There these hold a dict with a tensor for each type.
"""

import dgl

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="dmlc/dgl#1673",
    mistake=True,
    symptoms=[
        Raises("AssertionError", r"Current Hetero(Node|Edge)DataView has multiple (node|edge) types", on={"dgl": ""})
    ],
    workaround="Assign a dict by type, or write `g.nodes[type].data[name] = tensor`. Wrap a layer for one type in "
    "`HeteroGraphConv`.",
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def stored(value):
    g = dgl.heterograph({("user", "rates", "film"): ([0], [0])})
    g.ndata["x"] = value
    return g.nodes["user"].data["x"]


@BUG.xfail
def test_reported(cell):
    assert_equal(stored(cell.tensor([5])), [5])


def test_workaround(cell):
    assert_equal(stored({"user": cell.tensor([5])}), [5])
