"""With pyg-lib, a second derivative through `HeteroDictLinear` fails, and so does a gradient penalty.

It always multiplies with `grouped_matmul`, whose backward writes its products with `out=`.
"""

import torch
from torch_geometric import nn

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"matmul\(\): functions with out=\.\.\. arguments don't support automatic differentiation",
            through=["pyg_lib"],
            on={"torch-geometric": ">=2.3,<2.4", "torch": ">=2.0", "pyg-lib": ""},
        )
    ],
    workaround="Call the layer of each type, in `lins`.",
    apis=["torch_geometric.nn.HeteroDictLinear"],
    confirmed={"torch-geometric": "2.3.1", "pyg-lib": "0.4.0"},
    clean={"torch-geometric": "2.5.3 2.6.1 2.8.1"},
    only={"fp32": "It fails in any precision.", "full": "It takes no graph."},
)


def check(cell, apply):
    layer, x = on_pyg.with_unit_weights(nn.HeteroDictLinear(1, 1, ["a"]), cell), cell.tensor([[3]], requires_grad=True)
    (slope,) = torch.autograd.grad(apply(layer, x).pow(2).sum(), x, create_graph=True)
    assert_close(torch.autograd.grad(slope.sum(), x)[0], [[2]], cell, "the second derivative of a square")


@BUG.xfail
def test_reported(cell):
    check(cell, lambda layer, x: layer({"a": x})["a"])


def test_workaround(cell):
    check(cell, lambda layer, x: layer.lins["a"](x))
