"""torch's `DataLoader` cannot batch DGL's graphs.

It has to be told to join them with `dgl.batch`.
"""

import dgl
import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="dmlc/dgl#2496",
    mistake=True,
    symptoms=[Raises("TypeError", r"batch must contain tensors.*found <class 'dgl\.", on={"dgl": ""})],
    workaround="Use `dgl.dataloading.GraphDataLoader`, or pass a `collate_fn` that calls `dgl.batch`.",
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def graphs_in_first_batch(**options):
    return next(iter(torch.utils.data.DataLoader([dgl.graph(([0], [1]))] * 2, batch_size=2, **options))).batch_size


@BUG.xfail
def test_reported(cell):
    assert_equal(graphs_in_first_batch(), 2)


def test_workaround(cell):
    assert_equal(graphs_in_first_batch(collate_fn=dgl.batch), 2)
