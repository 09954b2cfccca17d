"""A loader with worker processes fails on data that is already on the GPU.

The workers are forked, and CUDA cannot be used in a forked process.
"""

import torch
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#5340",
    mistake=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"CUDA error: initialization error|Cannot re-initialize CUDA in forked subprocess",
            through=["_worker_loop"],
            in_own_code=True,
            on={"torch-geometric": ""},
            cells=["cuda"],
        )
    ],
    workaround="Keep the dataset on the CPU and move each batch, or pass `num_workers=0`.",
    only={"cuda": "One device: only CUDA is lost in a fork."},
    unconfirmed="It needs a GPU, and its messages are from torch's source.",
)


def first_batch(device, cell):
    graphs = [Data(x=torch.ones(1, 1, device=device))] * 2
    loader = DataLoader(graphs, batch_size=2, num_workers=1, multiprocessing_context="fork")
    return next(iter(loader)).to(cell.device).x


@BUG.xfail
def test_reported(cell):
    assert_equal(first_batch(cell.device, cell), [[1], [1]])


def test_workaround(cell):
    assert_equal(first_batch("cpu", cell), [[1], [1]])
