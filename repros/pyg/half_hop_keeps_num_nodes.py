"""After `HalfHop`, a `num_nodes` that was set does not count the new nodes, so a batch joins separate graphs.

The transform extends `x` and `edge_index`, and leaves the count by which a batch shifts the next graph's ids.
"""

from torch_geometric import transforms
from torch_geometric.data import Batch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import Graph, assert_equal, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.4"})],
    workaround="Delete `data.num_nodes` first.",
    apis=["torch_geometric.transforms.HalfHop"],
    only={"fp32": "It takes only ids.", "full": "It takes the whole graph."},
    confirmed={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)


def starts_in_a_batch(data):
    return Batch.from_data_list([transforms.HalfHop()(data)] * 2).ptr


@BUG.xfail
def test_reported(cell):
    assert_equal(starts_in_a_batch(on_pyg.whole(Graph(2, [(0, 1)]), cell)), [0, 3, 6])


def test_workaround(cell):
    data = on_pyg.whole(Graph(2, [(0, 1)]), cell)
    del data.num_nodes
    assert_equal(starts_in_a_batch(data), [0, 3, 6])
