"""A heterogeneous model fails on a batch that holds no node of some type.

`MessagePassing` takes a destination count of 0 for a missing one, and returns a row for each source.
"""

from torch_geometric.nn import HeteroConv, SAGEConv

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import HeteroGraph, assert_close, assert_equal, given_hetero_graphs, on_pyg, only

BUG = Bug(
    source="pyg-team/pytorch_geometric#3984",
    symptoms=[
        Raises(
            "RuntimeError",
            r"equal size, but got .*\[0, \d+\]|size of tensor [ab] \(0\)",
            on={"torch-geometric": ">=2.0,<2.0.4"},
            cells=["sampled"],
        ),
        Raises(
            "RuntimeError",
            r"broadcast shape \[0, |equal size, but got .*\[0, \d+\]|size of tensor [ab] \(0\)",
            on={"torch-geometric": ">=2.0,<2.0.4"},
            label="whole",
        ),
    ],
    workaround="Leave out the relations that end in a node type without nodes.",
    apis=["torch_geometric.nn.HeteroConv"],
    affects=[
        "torch_geometric.nn.HeteroConv",
        "torch_geometric.nn.HANConv",
        "torch_geometric.nn.HGTConv",
        "torch_geometric.nn.to_hetero",
        "torch_geometric.nn.to_hetero_with_bases",
    ],
    fix="pyg-team/pytorch_geometric#4222, in 2.0.4",
    confirmed={"torch-geometric": "2.0.2 2.0.3"},
    clean={"torch-geometric": "2.0.4 2.3.1 2.4.0 2.6.1 2.7.0 2.8.1"},
    severity="low",
    triggers=[
        Trigger(
            [
                "torch_geometric.nn.HeteroConv",
                "torch_geometric.nn.HANConv",
                "torch_geometric.nn.HGTConv",
                "torch_geometric.nn.to_hetero",
                "torch_geometric.nn.to_hetero_with_bases",
            ],
            data="a batch has no node of a type in which a relation ends",
        )
    ],
)

# Sampling from "a" reaches no "b", and two relations end there.
REPORTED = HeteroGraph({"a": 1, "b": 1}, {("a", "s", "b"): [(0, 0)], ("b", "t", "b"): [(0, 0)]})


def sums(graph, cell, keep=lambda destinations: True):
    conv = HeteroConv({key: SAGEConv(2, 2, aggr="add", root_weight=False) for key in graph.edges})
    conv = on_pyg.with_unit_weights(conv, cell)

    def layer(data):
        return conv(data.x_dict, {key: data[key].edge_index for key in graph.edges if keep(data[key[2]].x)})

    return on_pyg.per_node(layer, graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(sums(REPORTED, cell), REPORTED.reduced(sum), cell)


@BUG.xfail
@given_hetero_graphs(REPORTED)
def test_any_graph(cell, graph):
    assert_close(sums(graph, cell), graph.reduced(sum), cell)


@BUG.xfail("whole")
@only(full="Whole graph: the destinations' type has no node at all, so there is none to seed.")
def test_one_source(cell):
    out = on_pyg.with_unit_weights(SAGEConv(1, 1), cell)(
        (cell.tensor([[1]]), cell.tensor([[1]])[:0]), cell.ids([[], []])
    )
    assert_equal(list(out.shape), [0, 1])


@given_hetero_graphs(REPORTED)
def test_workaround(cell, graph):
    assert_close(sums(graph, cell, keep=len), graph.reduced(sum), cell)
