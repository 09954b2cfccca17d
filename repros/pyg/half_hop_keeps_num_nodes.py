"""After `HalfHop`, a `num_nodes` that was set does not count the new nodes, so a batch joins separate graphs.

The transform extends `x` and `edge_index`, and leaves the count by which a batch shifts the next graph's ids.
"""

from statistics import mean

from torch_geometric import transforms
from torch_geometric.data import Batch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.4"})],
    workaround="Set `data.num_nodes = len(data.x)` after the transform.",
    apis=["torch_geometric.transforms.HalfHop"],
    confirmed={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[Trigger("torch_geometric.transforms.HalfHop", data="`num_nodes` was set on the data")],
)

REPORTED = Graph(2, [(0, 1)])


def check(graph, cell, recount=False):
    """Each edge that is no loop gets a node halfway between its ends."""
    data, graph = on_pyg.loaded(graph, cell)
    del data.batch_size  # See batch_refuses_batch_size.
    data = transforms.HalfHop()(data)
    if recount:
        data.num_nodes = len(data.x)
    batch = Batch.from_data_list([data] * 2)
    rows = graph.x + [list(map(mean, zip(graph.x[u], graph.x[v]))) for u, v in graph.edges if u != v]
    assert_equal(batch.ptr, [0, len(rows), 2 * len(rows)])
    assert_close(batch.x[batch.batch == 1], rows, cell, "the second graph's features")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail(when=lambda graph: graph.src != graph.dst)
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(graph, cell, recount=True)
