"""`dgl.batch` refuses graphs whose features differ in name, width or dtype.

The message shows the two schemes that differ.
"""

import dgl

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="dmlc/dgl#3394",
    related=["dmlc/dgl#2211", "SpaceLearner/SessionRec-pytorch#1"],
    mistake=True,
    symptoms=[
        Raises("DGLError", r"Expect all graphs to have the same schema", on={"dgl": ""}),
        Raises("ValueError", r"Expect graph \d+ and \d+ to have the same (node|edge) attributes", on={"dgl": ""}),
    ],
    workaround='Make the features alike, or name those to keep: `dgl.batch(graphs, ndata=["x"])`.',
    causes={
        "A forward pass left its fields on some graphs": "the model works inside `with g.local_scope():`",
        "The widths or dtypes differ": "`g.node_attr_schemes()` is the same for all",
    },
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def batched(cell, **options):
    graphs = [dgl.graph(([0], [0])), dgl.graph(([0], [0]))]
    graphs[0].ndata.update(x=cell.tensor([1]), h=cell.tensor([9]))
    graphs[1].ndata.update(x=cell.tensor([3]))
    return dgl.batch(graphs, **options).ndata["x"]


@BUG.xfail
def test_reported(cell):
    assert_equal(batched(cell), [1, 3])


def test_workaround(cell):
    assert_equal(batched(cell, ndata=["x"]), [1, 3])
