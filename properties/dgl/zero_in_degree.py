"""A layer that has no valid output for a node without in-edges refuses such a graph alone, until told not to."""

import dgl
from dgl.nn import pytorch as nn

from gnnrepro.harness import assert_equal, needs, only
from gnnrepro.harness.probes import has_api

# Each layer's arguments, and how many more inputs it takes: a row for each node or edge, of which there are as many.
GUARDED = {
    "AGNNConv": ((), 0),
    "DotGatConv": ((2, 2, 1) if has_api("dgl.nn.pytorch.DotGatConv(num_heads)") else (2, 2), 0),
    "EdgeConv": ((2, 2), 0),
    "EdgeGATConv": ((2, 2, 2, 1), 1),
    "GATConv": ((2, 2, 1), 0),
    "GATv2Conv": ((2, 2, 1), 0),
    "GCN2Conv": ((2, 1), 1),
    "GMMConv": ((2, 2, 2, 1), 1),
    "GraphConv": ((2, 2), 0),
    "SGConv": ((2, 2), 0),
}


@only(fp32="No number is compared.", full="The guard reads only degrees.")
@needs("dgl.nn.pytorch.GraphConv(allow_zero_in_degree)")
def test_guard(cell):
    x = cell.tensor([[1, 2], [3, 4], [5, 6]])

    def refuses(layer, destinations, others):
        try:
            layer(dgl.graph((cell.ids([0, 0, 1]), cell.ids(destinations)), num_nodes=3), x, *[x] * others)
        except dgl.DGLError as error:
            if "0-in-degree" not in str(error):
                raise
            return True
        return False

    for name, (arguments, others) in GUARDED.items():
        if hasattr(nn, name):
            layer = cell.place(getattr(nn, name)(*arguments))
            assert_equal(refuses(layer, [0, 1, 2], others), False, f"whether {name} refuses a valid graph")
            assert_equal(refuses(layer, [0, 1, 1], others), True, f"whether {name} refuses a node without in-edges")
            if hasattr(layer, "set_allow_zero_in_degree"):
                layer.set_allow_zero_in_degree(True)
                assert_equal(refuses(layer, [0, 1, 1], others), False, f"whether {name} still refuses it")
