"""Under `torch.compile` on CUDA, a scatter into one number adds too much, unless the inputs number a power of 2.

The index of such a sum is a constant, and Inductor leaves the mask off its atomic addition. The threads that pad the
block then add what was fused into the kernel, such as a bias, once each.
"""

import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, on_pyg

BUG = Bug(
    source="pytorch/pytorch#178871",
    symptoms=[WrongValue(on={"torch": ">=2.9,<2.13"}, cells=["cuda"], varies=True)],
    workaround="Sum a batch of one graph with sum(), and not with a scatter.",
    severity="medium",
    apis=["torch.compile"],
    triggers=[
        Trigger(
            ["torch.scatter_reduce", "torch.Tensor.scatter_reduce", "torch.Tensor.scatter_reduce_"],
            "reduce == 'sum'",
            data="compiled code sums one column of a batch of one graph",
            beside=["torch.compile"],
        )
    ],
    fix="pytorch/pytorch#179833",
    only={"cuda": "One device: the fault is in a Triton kernel, and a CPU gets other code from a C++ compiler."},
    requires={"torch": ">=2.4"},  # An older torch compiles on some Pythons only.
    unconfirmed="It needs a GPU. The range follows from the dates of the report and of the fix.",
)

# The report tries every size up to 64, with random numbers. Five nodes leave three threads of eight over.
REPORTED = Graph(5, [(node, 0) for node in range(5)], x=[[1], [2], [3], [4], [5]])


def by_scatter(x, bias, batch):
    return x.new_zeros(1, 1).scatter_reduce(0, batch.view(-1, 1), x + bias, "sum")


def by_sum(x, bias, batch):
    return (x + bias).sum(0, keepdim=True)


def check(readout, cell):
    data, graph = on_pyg.loaded_in_torch(REPORTED, cell)
    compiled = torch.compile(readout, fullgraph=True, dynamic=False)
    out = compiled(data.x, cell.tensor([2]), cell.ids([0] * graph.num_nodes))
    assert_close(out, [[sum(row[0] + 2 for row in graph.x)]], cell)


@BUG.xfail
def test_reported(cell):
    check(by_scatter, cell)


def test_workaround(cell):
    check(by_sum, cell)
