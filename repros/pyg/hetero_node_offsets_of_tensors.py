"""`HeteroData.node_offsets` is wrong if the node counts are tensors.

It adds each count to the running total in place, so every offset after the first is the same tensor.
"""

from torch_geometric.data import HeteroData

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import assert_equal, given_hetero_graphs

BUG = Bug(
    source="pyg-team/pytorch_geometric#8430",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.4,<2.5"})],
    workaround="Give num_nodes as a Python int.",
    apis=["torch_geometric.data.HeteroData.node_offsets"],
    fix="pyg-team/pytorch_geometric#8430, in 2.5.0",
    confirmed={"torch-geometric": "2.4.0"},
    clean={"torch-geometric": "2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    severity="medium",
    only={
        "fp32": "No floats: counts of nodes go in, and offsets come out.",
        "full": "Whole graph: a loader's batches count their nodes in Python ints, and the fault needs tensors.",
    },
    triggers=[Trigger("torch_geometric.data.HeteroData.node_offsets", data="`num_nodes` is a tensor")],
)


def offsets(counts, convert):
    data = HeteroData()
    for kind, count in counts.items():
        data[kind].num_nodes = convert(count)
    return data.node_offsets


@BUG.xfail
def test_reported(cell):
    assert_equal(offsets({"a": 2, "b": 2, "c": 2}, cell.ids), {"a": 0, "b": 2, "c": 4})


@BUG.xfail(when=lambda graph: len(graph.num_nodes) > 1)
@given_hetero_graphs()
def test_any_graph(cell, graph):
    assert_equal(offsets(graph.num_nodes, cell.ids), {"a": 0, "b": graph.num_nodes["a"]})


@given_hetero_graphs()
def test_workaround(cell, graph):
    assert_equal(offsets(graph.num_nodes, lambda count: int(cell.ids(count))), {"a": 0, "b": graph.num_nodes["a"]})
