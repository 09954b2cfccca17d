"""`SAGEConv(16, 32, True)` can no longer be built: its third argument is not `normalize`.

PyG 2.1 put `aggr` in that place.
"""

from torch_geometric.nn import SAGEConv

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#4379",
    on_purpose=True,
    severity="low",
    symptoms=[
        Raises("AttributeError", r"'SAGEConv' object has no attribute 'aggr'", on={"torch-geometric": ">=2.4"}),
        Raises("ValueError", r"valid aggregation schemes \(got '<class 'bool'>", on={"torch-geometric": ">=2.1,<2.4"}),
    ],
    workaround="Pass `normalize`, `root_weight` and `bias` by keyword.",
    apis=["torch_geometric.nn.SAGEConv"],
    triggers=[Trigger("torch_geometric.nn.SAGEConv", "arg3 in (True, False)", on_upgrade=True)],
    only={"fp32": "Not computed: the constructor refuses.", "full": "Not computed: the constructor refuses."},
    confirmed={"torch-geometric": "2.1.0.post1 2.2.0 2.3.0 2.3.1 2.4.0 2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.1 2.0.2 2.0.3 2.0.4"},
)


def check(conv, cell):
    data = on_pyg.whole(Graph(2, [(0, 1)], x=[[3, 0], [0, 4]]), cell)
    assert_close(on_pyg.with_unit_weights(conv, cell)(data.x, data.edge_index), [[1, 0], [0.6, 0.8]], cell)


@BUG.xfail
def test_reported(cell):
    check(SAGEConv(2, 2, True), cell)


def test_workaround(cell):
    check(SAGEConv(2, 2, normalize=True), cell)
