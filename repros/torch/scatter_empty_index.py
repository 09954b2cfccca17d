"""`scatter` with an empty index returns uninitialised memory.

It returns early, before it has copied its input to the output.
"""

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#70662",
    fix="pytorch/pytorch#70662",
    symptoms=[WrongValue(on={"torch": "==1.10.*"}, varies=True)],
    workaround="Clone the input, and use scatter_.",
    severity="medium",
    apis=["torch.Tensor.scatter"],
    triggers=[Trigger(["torch.scatter", "torch.Tensor.scatter"], data="the index is empty")],
    related=["pytorch/pytorch#71059"],
    requires={"torch": ">=1.9"},  # Not tried on older releases.
    confirmed={"torch": "1.10.2"},
    clean={"torch": "1.9.0 1.13.1 2.0.1 2.1.2 2.3.1 2.5.1 2.7.1 2.9.1 2.15.0 2.16.0"},
)

REPORTED = Graph(3, [], x=[[3.25], [-7.5], [11.75]])


def out_of_place(x, index, values):
    return x.scatter(0, index, values)


def check(scatter, graph, cell):
    """Each edge clears its destination. The features are doubled, so that no freed memory holds them."""
    out = on_pyg.per_node_in_torch(lambda data: scatter(data.x[:, 0] * 2, data.edge_index[1], data.w * 0), graph, cell)
    assert_close(out, [0 if n else 2 * row[0] for row, n in zip(graph.x, graph.in_degrees)], cell)


@BUG.xfail
def test_reported(cell):
    check(out_of_place, REPORTED, cell)


@BUG.xfail(when=lambda graph: 0 in graph.in_degrees)  # Such nodes may make up a whole batch.
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    check(out_of_place, graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    check(lambda x, index, values: x.clone().scatter_(0, index, values), graph, cell)
