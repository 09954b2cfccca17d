"""With `relabel_nodes`, `subgraph` numbers the nodes in rising order, so its edges do not fit `x[subset]`.

It turns the ids into a mask, which forgets their order. `bipartite_subgraph` does the same. Before 2.3 this
also rewires what `Data.subgraph` and a shuffling `RandomNodeLoader` return.
"""

from torch_geometric.data import Data
from torch_geometric.utils import subgraph

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_equal, given_graphs, needs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#7187",
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.1,<2.3.1"}),
        WrongValue(on={"torch-geometric": ">=2.1,<2.3"}, label="data"),
    ],
    workaround="Sort the ids first.",
    apis=["torch_geometric.utils.subgraph"],
    affects=["torch_geometric.utils.subgraph", "torch_geometric.utils.bipartite_subgraph"],
    fix="pyg-team/pytorch_geometric#7187, in 2.3.1",
    confirmed={"torch-geometric": "2.1.0.post1 2.2.0 2.3.0"},
    clean={"torch-geometric": "2.0.4 2.3.1 2.4.0"},
    severity="high",
    triggers=[
        Trigger(
            ["torch_geometric.utils.subgraph", "torch_geometric.utils.bipartite_subgraph"],
            "relabel_nodes == True",
            data="the subset is a list of ids that is not in rising order",
        ),
        Trigger(
            "torch_geometric.data.Data.subgraph",
            data="the subset is a list of ids that is not in rising order",
            label="data",
        ),
        Trigger("torch_geometric.loader.RandomNodeLoader", "shuffle == True", label="data"),
    ],
)

REPORTED = Graph(3, [(0, 2)])


def kept_edges(graph):
    """Among every second node, counting from the last."""
    return [(u, v, w) for (u, v), w in zip(graph.edges, graph.w) if {u, v} <= set(graph.nodes[::-2])]


def check(graph, cell, order=list):
    data, graph = on_pyg.loaded(graph, cell)
    subset = cell.ids(order(graph.nodes[::-2]))
    edge_index, weights = subgraph(subset, data.edge_index, data.w, relabel_nodes=True, num_nodes=graph.num_nodes)
    found = list(zip(*subset[edge_index].tolist(), weights.tolist()))
    assert_equal(found, kept_edges(graph), "the edges, by their ids before the cut")


@BUG.xfail
def test_reported(cell):
    check(REPORTED, cell)


@BUG.xfail("data")
@needs("torch_geometric.data.Data.subgraph")
def test_data(cell):
    data, _ = on_pyg.loaded(REPORTED, cell)
    part = Data(x=data.x, edge_index=data.edge_index).subgraph(cell.ids([2, 0]))
    assert_equal(part.x[part.edge_index], [REPORTED.x[:1], REPORTED.x[2:]], "the features of the edge's ends")


@BUG.xfail(when=lambda graph: graph.num_nodes > 2 and kept_edges(graph))
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    check(graph, cell)


@given_graphs(REPORTED)
def test_workaround(cell, graph):
    """The call stays: its ids are sorted."""
    check(graph, cell, order=sorted)
