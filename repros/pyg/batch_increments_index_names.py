"""`DataLoader` changes the values of any attribute that has "index" in its name.

It takes them for node ids, and adds the number of nodes in the graphs before, as it does for `edge_index`.
"""

from torch_geometric.loader import DataLoader

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#7777",
    related=["pyg-team/pytorch_geometric#1390", "pyg-team/pytorch_geometric#6135"],
    pitfall=True,
    symptoms=[WrongValue(on={"torch-geometric": ">=2.0"})],
    workaround='Leave "index" out of the name: image_id.',
    apis=["torch_geometric.loader.DataLoader"],
    confirmed={"torch-geometric": "2.0.2 2.3.1 2.4.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    triggers=[
        Trigger("torch_geometric.loader.DataLoader", data='an attribute that holds no node ids has "index" in its name')
    ],
)


def batched_ones(graph, cell, name):
    data, _ = on_pyg.loaded(graph, cell)
    del data.batch_size  # See batch_refuses_batch_size.
    data[name] = cell.tensor([1] * graph.num_nodes)
    return next(iter(DataLoader([data] * 3, batch_size=3)))[name]


@BUG.xfail
def test_reported(cell):
    assert_close(batched_ones(Graph(5, []), cell, "image_index"), [1] * 15, cell)


@BUG.xfail(when=lambda graph: graph.nodes)
@given_graphs()
def test_any_graph(cell, graph):
    assert_close(batched_ones(graph, cell, "image_index"), [1] * 3 * graph.num_nodes, cell)


@given_graphs()
def test_workaround(cell, graph):
    assert_close(batched_ones(graph, cell, "image_id"), [1] * 3 * graph.num_nodes, cell)
