"""With `flow="target_to_source"` on a bipartite graph, every layer reads `x_j` from the first of a pair.

It swaps the rows of `edge_index`, and not the two sides that they index. `reversed_flow_swaps_pair` is its return.
"""

from torch_geometric.nn import MessagePassing

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#3907",
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.0,<2.0.4"}),
        Raises(
            "IndexError",
            r"index out of range in self",
            on={"torch-geometric": ">=2.0,<2.0.4"},
            cells=["cpu"],
            through=["target_to_source"],
        ),
    ],
    workaround="Keep the default flow, and flip `edge_index` and the pair.",
    apis=["torch_geometric.nn.MessagePassing"],
    affects=["torch_geometric.nn.MessagePassing", "torch_geometric.nn.MessagePassing.edge_updater"],
    fix="pyg-team/pytorch_geometric#3907, in 2.0.4",
    confirmed={"torch-geometric": "2.0.0 2.0.2 2.0.3"},
    clean={"torch-geometric": "2.0.4 2.2.0 2.6.1"},
    severity="medium",
    triggers=[
        Trigger(
            "torch_geometric.nn.MessagePassing",
            "flow == 'target_to_source'",
            data="its features are a pair, for the two sides of a bipartite graph",
        )
    ],
)

REPORTED = Graph(2, [(0, 1)], x=[[1], [2]])


class Sum(MessagePassing):
    def forward(self, x, edge_index):
        return MessagePassing.propagate(self, edge_index, x=x)  # Not the one that later releases generate.


def sides(data):
    return data.x, 10 * data.x


def right(graph):
    """Each source gets the sum of its destinations, on the second side."""
    flipped = Graph(graph.num_nodes, [(v, u) for u, v in graph.edges], graph.x)
    return flipped.reduced(lambda values: 10 * sum(values))


@BUG.xfail
def test_reported(cell):
    data, graph = on_pyg.loaded(REPORTED, cell)
    assert_close(Sum(flow="target_to_source")(sides(data), data.edge_index), right(graph), cell)


@BUG.xfail(when=lambda graph: any(map(any, right(graph))))
@given_graphs()
def test_any_graph(cell, graph):
    data, graph = on_pyg.loaded(graph, cell)
    assert_close(Sum(flow="target_to_source")(sides(data), data.edge_index), right(graph), cell, scale=40)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    data, graph = on_pyg.loaded(graph, cell)
    assert_close(Sum()(sides(data)[::-1], data.edge_index.flip(0)), right(graph), cell, scale=40)
