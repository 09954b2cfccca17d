"""`DataLoader` fails when it is given a `worker_init_fn`, which is the usual way to seed workers.

DGL wraps the function, and then passes both the wrapper and the original on to torch.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, on_dgl

BUG = Bug(
    source="dmlc/dgl#5420",
    symptoms=[Raises("TypeError", r"multiple values for keyword argument 'worker_init_fn'", on={"dgl": ">=0.8,<1.1"})],
    severity="low",
    workaround="Set loader.worker_init_fn after making the loader.",
    apis=["dgl.dataloading.NeighborSampler", "dgl.dataloading.DataLoader"],
    triggers=[Trigger("dgl.dataloading.DataLoader", "given(worker_init_fn)")],
    fix="dmlc/dgl#5420",
    only={
        "cpu": "One device: a loader's workers sample on a CPU.",
        "fp32": "Not computed: the loader's constructor fails.",
        "sampled": "The sampler: the fault is in its loader.",
    },
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4"},
    clean={"dgl": "1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)


def inputs():
    g = on_dgl.structure(Graph(2, [(0, 1)]))
    return g, g.nodes(), dgl.dataloading.NeighborSampler([-1])


@BUG.xfail
def test_reported(cell):
    started_with = cell.ids([-1]).share_memory_()
    g, seeds, sampler = inputs()
    list(dgl.dataloading.DataLoader(g, seeds, sampler, batch_size=2, num_workers=1, worker_init_fn=started_with.fill_))
    assert_equal(started_with, [0], "the worker's id")


def test_workaround(cell):
    started_with = cell.ids([-1]).share_memory_()
    g, seeds, sampler = inputs()
    loader = dgl.dataloading.DataLoader(g, seeds, sampler, batch_size=2, num_workers=1)
    loader.worker_init_fn = started_with.fill_
    list(loader)
    assert_equal(started_with, [0], "the worker's id")
