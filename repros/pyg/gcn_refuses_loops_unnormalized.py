"""`GCNConv(add_self_loops=True, normalize=False)` can no longer be built.

That pair of arguments never added any loops, and since PyG 2.5 it is refused.
"""

from torch_geometric.nn import GCNConv

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, on_pyg

BUG = Bug(
    source="pyg-team/pytorch_geometric#8210",
    on_purpose=True,
    severity="low",
    symptoms=[
        Raises(
            "ValueError",
            r"does not support adding self-loops to the graph when no on-the-fly normalization",
            on={"torch-geometric": ">=2.5"},
        )
    ],
    workaround="Pass `add_self_loops=False`, which gives the same numbers as before.",
    apis=["torch_geometric.nn.GCNConv"],
    triggers=[
        Trigger("torch_geometric.nn.GCNConv", "normalize == False and given(add_self_loops) and add_self_loops == True")
    ],
    only={"fp32": "Not computed: the constructor refuses.", "full": "Not computed: the constructor refuses."},
    confirmed={"torch-geometric": "2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.1 2.0.2 2.0.3 2.0.4 2.1.0.post1 2.2.0 2.3.0 2.3.1 2.4.0"},
)


GRAPH = Graph(3, [(0, 1), (2, 1)])


def check(conv, cell):
    data = on_pyg.whole(GRAPH, cell)
    assert_close(on_pyg.with_unit_weights(conv, cell)(data.x, data.edge_index), GRAPH.reduced(sum), cell)


@BUG.xfail
def test_reported(cell):
    check(GCNConv(2, 2, add_self_loops=True, normalize=False), cell)


def test_workaround(cell):
    check(GCNConv(2, 2, add_self_loops=False, normalize=False), cell)
