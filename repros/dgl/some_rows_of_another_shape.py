"""Some rows of a feature are overwritten with values of another width or dtype.

`apply_nodes`, `pull` and `send_and_recv` write only to the nodes that they are given, so the result has to fit the
rest.
"""

import dgl

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="arbaazkhan2/gpg_labeled#1",
    mistake=True,
    symptoms=[Raises("DGLError", r"Cannot update column of scheme", on={"dgl": ""})],
    workaround="Write the result under a new name.",
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def widened(name, cell):
    g = dgl.graph(([0], [1]))
    g.ndata["h"] = cell.tensor([[1], [3]])
    g.apply_nodes(lambda nodes: {name: nodes.data["h"].repeat(1, 2)}, [1])
    return g.ndata[name][1]


@BUG.xfail
def test_reported(cell):
    assert_equal(widened("h", cell), [3, 3])


def test_workaround(cell):
    assert_equal(widened("out", cell), [3, 3])
