"""With pyg-lib and ten types or more, `HeteroDictLinear` gives one type's output to another.

It multiplies in the order of its own types, and names the products in the order of the input dict.
"""

import torch
from torch_geometric.nn import HeteroDictLinear

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.4", "pyg-lib": ""})],
    workaround="Order the input dict as the layer's types are.",
    apis=["torch_geometric.nn.HeteroDictLinear"],
    confirmed={"torch-geometric": "2.4.0 2.7.0", "pyg-lib": "0.4.0"},
    only={"fp32": "The fault is in the formula.", "full": "It does not depend on sampling."},
)


TYPES = list("abcdefghij")


def identity(order, cell):
    layer = on_pyg.with_unit_weights(HeteroDictLinear(1, 1, TYPES), cell)
    with torch.no_grad():
        out = layer({kind: cell.tensor([[TYPES.index(kind)]]) for kind in order})
    return torch.cat([out[kind][0] for kind in TYPES])


@BUG.xfail
def test_reported(cell):
    assert_close(identity(TYPES[::-1], cell), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9], cell)


def test_workaround(cell):
    assert_close(identity(TYPES, cell), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9], cell)
