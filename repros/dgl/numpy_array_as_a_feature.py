"""A NumPy array is stored in `ndata` or `edata`.

DGL 0.4 converted it. Later releases take only tensors.
"""

import dgl
import numpy
import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="Sazan-Mahbub/EGRET#1",
    related=["HKUST-KnowComp/NeuralSubgraphCounting#7"],
    mistake=True,
    symptoms=[
        Raises(
            "AttributeError",
            r"'numpy\.ndarray' object has no attribute 'device'",
            through=["_set_n_repr", "_set_e_repr"],
            on={"dgl": "", "numpy": "<2"},
        ),
        Raises(
            "DGLError",
            r"Cannot assign (node|edge) feature .* on device cpu to a graph on device cpu",
            on={"dgl": "", "numpy": ">=2"},
        ),
    ],
    workaround="Convert it: `torch.from_numpy(array)`.",
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def stored(value):
    g = dgl.graph(([0], [1]))
    g.ndata["x"] = value
    return g.ndata["x"]


@BUG.xfail
def test_reported(cell):
    assert_equal(stored(numpy.ones(2)), [1, 1])


def test_workaround(cell):
    assert_equal(stored(torch.from_numpy(numpy.ones(2))), [1, 1])
