"""A layer for one relation is given the features of a heterogeneous graph, as a dict.

`GraphConv`, `SAGEConv` and `GATConv` take a tensor, or a pair of them.
"""

import dgl
from dgl.nn.pytorch import GraphConv, HeteroGraphConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="dmlc/dgl#4116",
    related=["dmlc/dgl#4398"],
    mistake=True,
    symptoms=[
        Raises(
            ["AttributeError", "TypeError"],
            r"'dict' object has no attribute '(shape|dim|device)'|must be Tensor, not dict"
            r"|invalid combination of arguments - got \(dict\)",
            through=["graphconv", "sageconv", "gatconv"],
            on={"dgl": ""},
        )
    ],
    workaround="Wrap one layer for each relation in `HeteroGraphConv`, or pass the tensor of the one type.",
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def summed(wrap, cell):
    g = dgl.heterograph({("user", "follows", "user"): ([0, 1], [1, 0])})
    return wrap(GraphConv(1, 1, weight=False, bias=False))(g, {"user": cell.tensor([[1], [3]])})["user"]


@BUG.xfail
def test_reported(cell):
    assert_close(summed(lambda conv: conv, cell), [[3], [1]], cell)


def test_workaround(cell):
    assert_close(summed(lambda conv: HeteroGraphConv({"follows": conv}), cell), [[3], [1]], cell)
