"""With pyg-lib and ten types or more, `HeteroDictLinear` gives one type's output to another.

It multiplies in the order of its own types, and names the products in the order of the input dict.
"""

import torch
from torch_geometric.nn import HeteroDictLinear

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import HeteroGraph, assert_close, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.4", "pyg-lib": ""})],
    workaround="Order the input dict as the layer's types are.",
    apis=["torch_geometric.nn.HeteroDictLinear"],
    confirmed={"torch-geometric": "2.4.0 2.7.0", "pyg-lib": "0.4.0"},
    severity="medium",
    triggers=[
        Trigger(
            "torch_geometric.nn.HeteroDictLinear",
            data="there are ten types or more, and the input dict has them in another order",
        )
    ],
)

TYPES = list("abcdefghij")
# The data lists its types last first. Each has two nodes, which point to those of type "a".
GRAPH = HeteroGraph(
    dict.fromkeys(TYPES[::-1], 2),
    {(kind, "to", "a"): [(0, 0), (1, 1)] for kind in TYPES[1:]},
    x={kind: [[place], [place + 10]] for place, kind in enumerate(TYPES)},
)


def check(order, cell):
    data, graph = on_pyg.loaded(GRAPH, cell)
    layer = on_pyg.with_unit_weights(HeteroDictLinear(1, 1, TYPES), cell)
    with torch.no_grad():
        assert_close(layer({kind: data[kind].x for kind in order}), graph.x, cell)


@BUG.xfail
def test_reported(cell):
    check(list(GRAPH.num_nodes), cell)


def test_workaround(cell):
    check(TYPES, cell)
