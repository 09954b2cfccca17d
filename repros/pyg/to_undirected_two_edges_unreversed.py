"""`ToUndirected` does not reverse a relation between two node types if it has exactly two edges.

It copies every tensor with a row per edge to the reverse relation, and `edge_index` always has two rows. Before
2.0.2 that spoils a graph of one type too.
"""

from torch_geometric.transforms import ToUndirected

from gnnrepro import Bug, Raises, WrongValue
from gnnrepro.harness import Graph, HeteroGraph, assert_equal, given_hetero_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#3627",
    symptoms=[
        WrongValue(on={"torch-geometric": ">=2.0,<2.0.3"}),
        WrongValue(on={"torch-geometric": ">=2.0,<2.0.2"}, label="one type"),
        Raises(
            "IndexError",
            r"index 1 is out of bounds for dimension 0",
            on={"torch-geometric": ">=2.0,<2.0.2"},
            label="one type",
        ),
    ],
    workaround="Add the reverse relation yourself, with edge_index.flip(0).",
    apis=["torch_geometric.transforms.ToUndirected"],
    fix="pyg-team/pytorch_geometric#3628, in 2.0.3",
    only={"fp32": "Only ids are moved.", "full": "Reverse relations are added before sampling."},
    confirmed={"torch-geometric": "2.0.0 2.0.1 2.0.2"},
    clean={"torch-geometric": "2.0.3 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
)

FORTH, BACK = ("a", "s", "b"), ("b", "rev_s", "a")


def one_relation(graph, cell):
    return on_pyg.structure(HeteroGraph(graph.num_nodes, {FORTH: graph.edges[FORTH]})).to(cell.device)


@BUG.xfail
def test_reported(cell):
    data = one_relation(HeteroGraph({"a": 4, "b": 4}, {FORTH: [(2, 3), (0, 1)]}), cell)
    assert_equal(ToUndirected()(data)[BACK].edge_index, [[3, 1], [2, 0]])


@BUG.xfail("one type")
def test_one_type(cell):
    data = on_pyg.structure(Graph(3, [(0, 1), (1, 2)])).to(cell.device)
    assert_equal(ToUndirected()(data).edge_index, [[0, 1, 1, 2], [1, 0, 2, 1]])


@BUG.xfail(when=lambda graph: len(graph.edges[FORTH]) == 2)
@given_hetero_graphs()
def test_any_graph(cell, graph):
    assert_equal(ToUndirected()(one_relation(graph, cell))[BACK].edge_index, [graph.dst[FORTH], graph.src[FORTH]])


@given_hetero_graphs()
def test_workaround(cell, graph):
    data = one_relation(graph, cell)
    data[BACK].edge_index = data[FORTH].edge_index.flip(0)
    assert_equal(data[BACK].edge_index, [graph.dst[FORTH], graph.src[FORTH]])
