"""`gather` with an index of one column returns elements from the wrong rows and columns.

A CPU fast path for expanded indices mistakes an [E, 1] index for one, and reads the input as if it had one column.
"""

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#99595",
    related=["pytorch/pytorch#105794"],
    symptoms=[WrongValue(on={"torch": ">=2.0,<2.1"}, cells=["cpu-fp32", "cpu-bf16", "cpu-amp"])],
    workaround="Cut the column out first, and select its rows: x[:, :1].index_select(0, index).",
    severity="medium",
    apis=["torch.gather"],
    triggers=[
        Trigger(
            ["torch.gather", "torch.Tensor.gather"], "dim == 0", data="the index has one column, and the input has more"
        )
    ],
    fix="torch 2.1.0; pytorch/pytorch#99709",
    requires={"torch": ">=1.6"},  # An older torch refuses an index that is narrower than its input.
    confirmed={"torch": "2.0.0 2.0.1"},
    clean={"torch": "1.6.0 1.9.0 1.10.2 1.13.1 2.1.2 2.2.1 2.3.1 2.5.1 2.7.1 2.9.1 2.13.0 2.14.1 2.15.0 2.16.0"},
)


def gathered(x, index):
    return x.gather(0, index.view(-1, 1))


def first_feature_sums(take, graph, cell):
    def layer(data):
        return data.x.new_zeros(len(data.x), 1).index_add(0, data.edge_index[1], take(data.x, data.edge_index[0]))

    return on_pyg.per_node_in_torch(layer, graph, cell)


@BUG.xfail
def test_reported(cell):
    graph = Graph(2, [(1, 0), (0, 1)], x=[[1, 2], [3, 4]])
    assert_close(first_feature_sums(gathered, graph, cell), [[3], [1]], cell)


@BUG.xfail(when=lambda graph: graph.num_nodes > 1)
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_close(first_feature_sums(gathered, graph, cell), [row[:1] for row in graph.reduced(sum)], cell)


@given_graphs(where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    sums = first_feature_sums(lambda x, index: x[:, :1].index_select(0, index), graph, cell)
    assert_close(sums, [row[:1] for row in graph.reduced(sum)], cell)
