"""`ClusterGCNConv(add_self_loops=False)` fails unless every node has a loop, and is wrong if those are not in order.

It adds a term for each node to the weights of the loops, as if there were one loop for each, in the order of the nodes.
"""

from torch_geometric.nn import ClusterGCNConv, SAGEConv

from gnnrepro import Bug, Raises, WrongValue
from gnnrepro.harness import Graph, assert_close, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"size of tensor a \(\d+\) must match|doesn't match the broadcast shape",
            through=["cluster_gcn_conv"],
            on={"torch-geometric": ">=2.0"},
        ),
        WrongValue(on={"torch-geometric": ">=2.0"}, label="order"),
    ],
    workaround="Without loops the layer is a `SAGEConv`: use that.",
    apis=["torch_geometric.nn.ClusterGCNConv(add_self_loops)"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    only={"fp32": "It fails in any precision.", "full": "It does not depend on sampling."},
)


GRAPH = Graph(3, [(1, 0), (2, 0)], x=[[1, 1], [2, 4], [6, 8]])


def convolve(conv, cell):
    return on_pyg.with_unit_weights(conv, cell)(cell.tensor(GRAPH.x), on_pyg.edge_index(GRAPH, cell.device))


@BUG.xfail
def test_reported(cell):
    assert_close(convolve(ClusterGCNConv(2, 2, add_self_loops=False), cell), [[5, 7], [2, 4], [6, 8]], cell)


@BUG.xfail("order")
def test_loops_out_of_order(cell):
    """Node 0 gets its own 2 three times. Node 1 gets the mean of 2 and 4, half of its own 4, and 4 as the root."""
    conv = on_pyg.with_unit_weights(ClusterGCNConv(1, 1, diag_lambda=1, add_self_loops=False), cell)
    assert_close(conv(cell.tensor([[2], [4]]), cell.ids([[1, 0, 0], [1, 0, 1]])), [[6], [9]], cell)


def test_workaround(cell):
    assert_close(convolve(SAGEConv(2, 2), cell), [[5, 7], [2, 4], [6, 8]], cell)
