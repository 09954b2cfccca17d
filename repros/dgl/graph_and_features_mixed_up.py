"""A layer gets a graph where it expects a tensor, or a tensor where it expects a graph.

DGL's layers take the graph first, and PyG's take the features first. torch's own layers take no graph.
"""

import dgl
from dgl.nn.pytorch import GraphConv

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close

BUG = Bug(
    source="THUMNLab/AutoGL#96",
    mistake=True,
    symptoms=[
        Raises(
            "AttributeError",
            r"'Tensor' object has no attribute 'local_(scope|var)'"
            r"|'DGL(Hetero)?Graph' object has no attribute '(size|dim|shape)'",
            in_own_code=True,
            on={"dgl": ""},
        )
    ],
    workaround="Call DGL's layers as `conv(g, features)`, and give any other layer `g.ndata[name]`.",
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def summed(order, cell):
    arguments = [dgl.graph(([0, 1], [1, 0])), cell.tensor([[1], [3]])]
    return GraphConv(1, 1, weight=False, bias=False)(*order(arguments))


@BUG.xfail
def test_reported(cell):
    assert_close(summed(reversed, cell), [[3], [1]], cell)


def test_workaround(cell):
    assert_close(summed(list, cell), [[3], [1]], cell)
