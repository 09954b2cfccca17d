"""`LightGCN.recommend(edge_index, src_index)` takes the ids for edge weights, and fails.

PyG 2.4 put `edge_weight` before `src_index` and `dst_index`, and before `prob` in `predict_link`.
"""

from torch_geometric import nn

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#7157",
    on_purpose=True,
    severity="low",
    symptoms=[
        Raises(
            "RuntimeError",
            r"must match the existing size|Expected index \[\d+\] to be",
            through=["recommend"],
            on={"torch-geometric": ">=2.4"},
        )
    ],
    workaround="Pass everything after `edge_index` by keyword.",
    apis=["torch_geometric.nn.LightGCN"],
    triggers=[
        Trigger(
            "torch_geometric.nn.LightGCN.recommend",
            "given(arg3)",
            data="that argument holds node ids",
            on_upgrade=True,
        )
    ],
    only={
        "fp32": "No floats: it takes and returns ids.",
        "full": "Whole graph: the model has an embedding for each of its nodes.",
    },
    confirmed={"torch-geometric": "2.4.0 2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.3 2.0.4 2.1.0.post1 2.2.0 2.3.0 2.3.1"},
)


EDGES, USERS = [[0, 2, 1, 2], [2, 0, 2, 1]], [0, 1]


@BUG.xfail
def test_reported(cell):
    model = nn.LightGCN(3, 2, num_layers=1).to(cell.device)
    assert_equal(len(model.recommend(cell.ids(EDGES), cell.ids(USERS))), len(USERS), "the number of rows")


def test_workaround(cell):
    model = nn.LightGCN(3, 2, num_layers=1).to(cell.device)
    assert_equal(len(model.recommend(cell.ids(EDGES), src_index=cell.ids(USERS))), len(USERS), "the number of rows")
