"""`len(loader)`, and so a progress bar, fails with a `DynamicBatchSampler` that has no `num_steps`.

It used to give the number of graphs, which is an upper bound. Since PyG 2.4 it refuses to guess.
"""

from torch_geometric import loader
from torch_geometric.data import Data

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#8137",
    on_purpose=True,
    severity="low",
    symptoms=[
        Raises("ValueError", r"The length of 'DynamicBatchSampler' is undefined", on={"torch-geometric": ">=2.4"})
    ],
    workaround="Pass `num_steps=len(dataset)`, which was the default.",
    apis=["torch_geometric.loader.DynamicBatchSampler"],
    triggers=[
        Trigger(
            "torch_geometric.loader.DynamicBatchSampler",
            "num_steps is None",
            data="the loader goes to `len`, `list` or a progress bar",
        )
    ],
    only={"fp32": "No floats: it returns a count.", "full": "Whole graph: it batches whole graphs."},
    confirmed={"torch-geometric": "2.4.0 2.5.0 2.5.3 2.6.1 2.7.0 2.8.1"},
    clean={"torch-geometric": "2.1.0.post1 2.2.0 2.3.0 2.3.1"},
)


def graphs(cell):
    return [Data(x=cell.tensor([[1], [2]])) for _ in range(3)]


@BUG.xfail
def test_reported(cell):
    assert_equal(len(loader.DynamicBatchSampler(graphs(cell), max_num=2)), 3)


def test_workaround(cell):
    assert_equal(len(loader.DynamicBatchSampler(graphs(cell), max_num=2, num_steps=3)), 3)
