"""The LSTM, GRU, LCM and sort aggregations fail on a graph without edges.

They pad the sets to the size of the largest, and none of them expects that to be zero.
"""

from torch_geometric import nn, utils

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, given_graphs, needs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises("RuntimeError", r"Expected sequence length to be larger than 0", on={"torch-geometric": ">=2.1"}),
        Raises("IndexError", r"index -1 is out of bounds for dimension 1 with size 0", on={"torch-geometric": ">=2.1"}),
        Raises("RuntimeError", r"min\(\): Expected reduction dim", on={"torch-geometric": ">=2.1"}, label="sort"),
        Raises(
            "ValueError", r"math domain error|expected a positive input", on={"torch-geometric": ">=2.4"}, label="lcm"
        ),
    ],
    workaround="Add self loops, so that there is always a message.",
    apis=["torch_geometric.nn.LSTMAggregation"],
    affects=[
        "torch_geometric.nn.LSTMAggregation",
        "torch_geometric.nn.GRUAggregation",
        "torch_geometric.nn.LCMAggregation",
        "torch_geometric.nn.SortAggregation",
    ],
    confirmed={"torch-geometric": "2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="low",
    triggers=[
        Trigger(
            ["torch_geometric.nn.LSTMAggregation", "torch_geometric.nn.GRUAggregation"],
            data="a graph or a sampled batch has no edges",
        ),
        Trigger("torch_geometric.nn.SAGEConv", "aggr == 'lstm'", data="a graph or a sampled batch has no edges"),
        Trigger("torch_geometric.nn.SortAggregation", data="it is given no element at all", label="sort"),
        Trigger("torch_geometric.nn.LCMAggregation", data="a graph or a sampled batch has no edges", label="lcm"),
    ],
)

EDGELESS = Graph(2, [], x=[[1], [2]])


def over_neighbours(aggr, data):
    dst, order = data.edge_index[1].sort()
    return aggr(data.x[data.edge_index[0][order], :1], dst, dim_size=len(data.x))


def shape_of(aggr, cell):
    return on_pyg.per_node(lambda data: over_neighbours(cell.place(aggr), data), EDGELESS, cell).shape


@BUG.xfail
def test_reported(cell):
    assert_equal(shape_of(nn.LSTMAggregation(1, 1), cell), [2, 1])


@BUG.xfail("sort")
def test_sort(cell):
    assert_equal(shape_of(nn.SortAggregation(1), cell), [2, 1])


@BUG.xfail("lcm")
@needs("torch_geometric.nn.LCMAggregation")
def test_lcm(cell):
    assert_equal(shape_of(nn.LCMAggregation(1, 1), cell), [2, 1])


@BUG.xfail(when=lambda graph: not graph.edges)
@given_graphs()
def test_any_graph(cell, graph):
    data, _ = on_pyg.loaded(graph, cell)
    assert_equal(over_neighbours(cell.place(nn.LSTMAggregation(1, 1)), data).shape, [graph.num_nodes, 1])


@given_graphs(EDGELESS)
def test_workaround(cell, graph):
    data, _ = on_pyg.loaded(graph, cell)
    data.edge_index, _ = utils.add_self_loops(data.edge_index, num_nodes=graph.num_nodes)
    assert_equal(over_neighbours(cell.place(nn.LSTMAggregation(1, 1)), data).shape, [graph.num_nodes, 1])
