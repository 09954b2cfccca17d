"""On a torch before 1.12, PyG 2.3 imports, and then every layer fails because `torch.sparse_csc` does not exist.

It compares the layout of each `edge_index` with that one, and its package does not say which torch it needs.
"""

import torch
from torch_geometric import utils

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="LUOyk1999/DAGformer#2",
    symptoms=[
        Raises(
            "AttributeError",
            r"has no attribute '(to_)?sparse_csc'",
            on={"torch-geometric": "==2.3.*", "torch": "<1.12"},
        )
    ],
    everywhere=True,
    workaround="Use torch 1.12 or later, or PyG 2.4. Until then, set `torch.sparse_csc = None`.",
    apis=["torch_geometric.utils.add_self_loops", "torch_geometric.nn.MessagePassing"],
    fix="pyg-team/pytorch_geometric#7656, in 2.4.0",
    confirmed={"torch-geometric": "2.3.0 2.3.1", "torch": "1.11.0"},
    clean={"torch-geometric": "2.4.0", "torch": "1.12.1"},
    only={"fp32": "Nothing is computed.", "full": "It does not depend on sampling."},
)


def check(cell):
    assert_equal(utils.add_self_loops(cell.ids([[0], [1]]))[0], [[0, 0, 1], [1, 0, 1]])


@BUG.xfail
def test_reported(cell):
    check(cell)


def test_workaround(cell):
    vars(torch).setdefault("sparse_csc", None)
    try:
        check(cell)
    finally:
        if torch.sparse_csc is None:  # The tests that follow must see torch as it is.
            del torch.sparse_csc
