"""`AddRandomWalkPE` fails if the edges' weights are in half precision or in float64.

Since 2.5 it writes the steps of a graph of up to 2,000 nodes into a dense matrix, which is always float32.
"""

import torch
from torch_geometric import transforms

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, on_pyg, only

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["pyg-team/pytorch_geometric#10825"],
    symptoms=[
        Raises(
            "RuntimeError",
            r"Index put requires the source and destination dtypes match, got Float for the destination",
            through=["add_positional_encoding"],
            on={"torch-geometric": ">=2.5"},
            cells=["fp16", "bf16"],
        ),
        Raises(
            "RuntimeError",
            r"got Float for the destination and Double for the source",
            through=["add_positional_encoding"],
            on={"torch-geometric": ">=2.5"},
            label="float64",
        ),
    ],
    workaround="Cast `edge_weight` to float32 for the transform.",
    apis=["torch_geometric.transforms.AddRandomWalkPE"],
    requires={"torch-geometric": ">=2.4"},  # Older releases need torch-sparse for it.
    confirmed={"torch-geometric": "2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.4.0"},
    severity="low",
    triggers=[Trigger("torch_geometric.transforms.AddRandomWalkPE", data="`edge_weight` is not float32")],
)

# Other weights than 1 would meet `random_walk_pe_loses_weights`.
STAR = Graph(3, [(0, 1), (1, 0), (0, 2), (2, 0)], w=[1, 1, 1, 1])


def check(cell, dtype):
    data, graph = on_pyg.loaded(STAR, cell)
    data.edge_weight = data.w.to(dtype)
    right = [[0, degree / 2] for degree in graph.out_degrees]
    assert_close(transforms.AddRandomWalkPE(2)(data).random_walk_pe, right, cell)


@BUG.xfail
def test_reported(cell):
    check(cell, cell.dtype)


@BUG.xfail("float64")
@only(fp32="Fixed dtype: the weights are float64, as NumPy's are.")
def test_float64(cell):
    check(cell, torch.float64)


def test_workaround(cell):
    check(cell, torch.float32)
