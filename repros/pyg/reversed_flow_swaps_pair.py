"""With `flow="target_to_source"` on a bipartite graph, a layer takes each message from the wrong side.

The `propagate` that PyG generates since 2.5 always reads `x_j` from the first of a pair. If the sides are of one size,
nothing is raised. PyG 2.5.2 fails to generate one for most of its own layers, which are spared.
"""

from torch_geometric.nn import MessagePassing

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import Graph, HeteroGraph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.5"}),
        Raises(
            "IndexError",
            r"Found indices in .edge_index. that are larger",
            on={"torch-geometric": ">=2.5"},
            cells=["cpu"],
            label="sizes",
        ),
        Raises(
            "RuntimeError",
            r"device-side assert triggered",
            on={"torch-geometric": ">=2.5"},
            cells=["cuda"],
            label="sizes",
        ),
    ],
    workaround="Keep the default flow, and flip `edge_index` and the pair.",
    apis=["torch_geometric.nn.SimpleConv"],  # SimpleConv shows it as `Sum` does.
    affects=[
        "torch_geometric.nn.MessagePassing",
        "torch_geometric.nn.SimpleConv",
        "torch_geometric.nn.MessagePassing.edge_updater",
    ],
    confirmed={"torch-geometric": "2.5.0 2.5.1 2.5.2 2.5.3 2.6.0 2.6.1 2.7.0 2.8.1"},
    related=["pyg-team/pytorch_geometric#3907"],
    clean={"torch-geometric": "2.3.1 2.4.0"},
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
        return self.propagate(edge_index, x=x)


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


@BUG.xfail("sizes")
def test_sides_of_two_sizes(cell):
    relation, x = ("a", "s", "b"), {"a": [[1], [2]], "b": [[10], [20], [30]]}
    data, graph = on_pyg.loaded(HeteroGraph({"a": 2, "b": 3}, {relation: [(0, 2), (0, 0)]}, x), cell)
    sums = Sum(flow="target_to_source")((data["a"].x, data["b"].x), data[relation].edge_index)
    assert_close(sums, [[40], [0]][: graph.num_nodes["a"]], cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    data, graph = on_pyg.loaded(graph, cell)
    assert_close(Sum()(sides(data)[::-1], data.edge_index.flip(0)), right(graph), cell, scale=40)
