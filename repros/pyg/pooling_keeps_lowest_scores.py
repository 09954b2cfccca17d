"""Half of all `SAGPooling` layers keep the nodes that score lowest.

Since 2.4 the scores pass through `TopKPooling`'s projection, here a single weight divided by its size: a random sign,
which no gradient reaches. `PANPooling` and `ASAPooling` have it too.
"""

from torch_geometric import nn

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#9862",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.4"})],
    workaround="Set pool.select.weight to 1 after building the layer.",
    apis=["torch_geometric.nn.SAGPooling"],
    related=["pyg-team/pytorch_geometric#8562"],
    confirmed={"torch-geometric": "2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.2 2.3.1"},
    affects=["torch_geometric.nn.SAGPooling", "torch_geometric.nn.PANPooling", "torch_geometric.nn.ASAPooling"],
    severity="high",
    triggers=[
        Trigger(
            ["torch_geometric.nn.SAGPooling", "torch_geometric.nn.PANPooling"],
            "min_score is None",
            data="`select.weight` is drawn below zero, as in half of all runs",
        ),
        Trigger("torch_geometric.nn.ASAPooling", data="`select.weight` is drawn below zero, as in half of all runs"),
    ],
)

REPORTED = Graph(2, [(0, 0), (1, 1)], x=[[1], [2]])


def scores(graph):
    """With weights of 1, a node's score is its feature and those of its neighbours."""
    return [own[0] + others[0] for own, others in zip(graph.x, graph.reduced(sum))]


def check(graph, cell, draws, mend=False):
    data, graph = on_pyg.loaded(graph, cell)
    pool, kept = cell.place(nn.SAGPooling(1, ratio=1)), set()
    for _ in range(draws):
        pool.reset_parameters()
        for name, weight in pool.named_parameters():
            if name.startswith("gnn") or mend:
                weight.data.fill_(name.endswith("weight"))
        kept.update(pool(data.x[:, :1] / 64, data.edge_index)[4].tolist())  # So small that tanh keeps them apart.
    assert_equal(sorted({scores(graph)[node] for node in kept}), [max(scores(graph))], "the scores of the nodes kept")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell, draws=20)


@BUG.xfail(when=lambda graph: len(set(scores(graph))) > 1)
@given_graphs()
def test_any_graph(cell, graph):
    check(graph, cell, draws=16)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    """The call stays: the weight is set afterwards."""
    check(graph, cell, draws=5, mend=True)
