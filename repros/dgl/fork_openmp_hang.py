"""A forked process hangs in the sampler if its parent has sampled with several threads.

GNU OpenMP's thread pool does not survive a fork, and the child waits for threads that it does not have. LLVM's,
which conda-forge may install instead, starts afresh.
"""

import multiprocessing

import dgl
import torch

from gnnrepro import Bug, Hangs, Trigger
from gnnrepro.harness import assert_equal, on_dgl, threads

BUG = Bug(
    source="dmlc/dgl#1129",
    related=["dmlc/dgl#2905"],
    pitfall=True,
    symptoms=[Hangs(seconds=3, on={"dgl": ">=0.5"})],
    severity="medium",
    workaround="Use one thread: call torch.set_num_threads(1) in the child before it samples.",
    apis=["dgl.sampling.sample_neighbors"],
    triggers=[
        Trigger(
            "dgl.sampling.sample_neighbors", data="a forked process samples with several threads, after its parent has"
        )
    ],
    only={
        "cpu": "One device: CUDA does not survive a fork.",
        "fp32": "No floats: the child samples a graph without features.",
        "sampled": "The sampler: its threads are what hangs.",
    },
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.5.3 0.6.0 0.6.1 0.8.0.post1 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.1.0"},
)


def exit_code_of_child(threads_in_child):
    on_dgl.require_gnu_openmp()
    g = dgl.graph((torch.arange(2000), torch.arange(2000).roll(1)))

    def sample(count):
        with threads(count):
            dgl.sampling.sample_neighbors(g, g.nodes(), 1)

    sample(2)
    child = multiprocessing.get_context("fork").Process(target=sample, args=(threads_in_child,))
    child.start()
    child.join()
    return child.exitcode


@BUG.xfail
def test_reported(cell):
    assert_equal(exit_code_of_child(2), 0, "the exit code")


def test_workaround(cell):
    assert_equal(exit_code_of_child(1), 0, "the exit code")
