"""`GraphMultisetTransformer(in, hidden, out)` is built as another model, which fails when it is given the edges.

PyG 2.3 rewrote it to pool sets alone. Its first three arguments are now the width and the numbers of seeds and blocks.
"""

import torch
from torch_geometric import nn

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import assert_equal, needs

BUG = Bug(
    source="pyg-team/pytorch_geometric#6343",
    on_purpose=True,
    severity="low",
    symptoms=[
        Raises(
            "TypeError",
            r"forward\(\) got an unexpected keyword argument 'edge_index'",
            through=["GraphMultisetTransformer"],
            on={"torch-geometric": ">=2.3"},
        )
    ],
    workaround="Give it `channels` and `k` and no edges, and follow it with a linear layer. Old weights do not load.",
    apis=["torch_geometric.nn.GraphMultisetTransformer"],
    triggers=[
        Trigger(
            "torch_geometric.nn.GraphMultisetTransformer",
            "given(call.edge_index)",
            on_upgrade=True,
        )
    ],
    only={
        "fp32": "Not computed: the signature refuses the call.",
        "full": "Not computed: the signature refuses the call.",
    },
    confirmed={"torch-geometric": "2.3.0 2.3.1 2.4.0 2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.0.2 2.0.3 2.0.4 2.1.0.post1 2.2.0"},
)

X, BATCH = [[1, 2, 3, 4]] * 3, [0, 0, 1]


@BUG.xfail
def test_reported(cell):
    pool = nn.GraphMultisetTransformer(4, 8, 2).to(cell.device)
    assert_equal(pool(cell.tensor(X), cell.ids(BATCH), edge_index=cell.ids([[0], [1]])).shape, [2, 2], "the shape")


@needs("torch_geometric.nn.GraphMultisetTransformer(channels)")
def test_workaround(cell):
    pool, narrow = nn.GraphMultisetTransformer(channels=4, k=8).to(cell.device), cell.place(torch.nn.Linear(4, 2))
    assert_equal(narrow(pool(cell.tensor(X), cell.ids(BATCH))).shape, [2, 2], "the shape")
