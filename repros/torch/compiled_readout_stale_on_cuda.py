"""Under `torch.compile` on CUDA, the nodes of a batch of one graph read its sum before anything is added to it.

A sum of one row has the same index for every node. So Inductor fuses the scatter with the gather that follows it, into
one Triton kernel that loads the sum before its atomic additions.
"""

import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, on_pyg

BUG = Bug(
    source="pytorch/pytorch#171493",
    related=["pytorch/pytorch#191571"],
    symptoms=[WrongValue(on={"torch": ">=2.9,<2.11"}, cells=["cuda"], varies=True)],
    workaround="Call torch._dynamo.graph_break() between the scatter and the gather.",
    severity="medium",
    apis=["torch.compile"],
    triggers=[
        Trigger(
            ["torch.Tensor.index_add_", "torch.Tensor.scatter_add_"],
            data="compiled code sums a batch of one graph, and gathers that sum for its nodes",
            beside=["torch.compile"],
        )
    ],
    fix="pytorch/pytorch#172301",
    only={"cuda": "One device: the fault is in a Triton kernel, and a CPU gets other code from a C++ compiler."},
    requires={"torch": ">=2.4"},  # An older torch compiles on some Pythons only.
    unconfirmed="It needs a GPU. The report is on torch 2.9.1, and the range ends by the date of the fix.",
)

# The report has 1,024 nodes, whose sum half precision cannot count up to.
REPORTED = Graph(8, [(node, 0) for node in range(8)], x=[[1, 2, 3, 4]] * 8)


def by_index_add(x, batch):
    return x.new_zeros(1, x.size(1)).index_add_(0, batch, x)[batch]


def by_scatter_add(x, batch):
    sums = x.new_zeros(1, x.size(1)).scatter_add_(0, batch.view(-1, 1).expand_as(x), x)
    return sums.index_select(0, batch)


def with_a_break(x, batch):
    sums = x.new_zeros(1, x.size(1)).index_add_(0, batch, x)
    torch._dynamo.graph_break()
    return sums[batch]


def check(readout, cell):
    data, graph = on_pyg.loaded_in_torch(REPORTED, cell)
    out = torch.compile(readout, dynamic=False)(data.x, cell.ids([0] * graph.num_nodes))
    assert_close(out, [[sum(column) for column in zip(*graph.x)]] * graph.num_nodes, cell)


@BUG.xfail
def test_reported(cell):
    check(by_index_add, cell)


@BUG.xfail
def test_scatter_add(cell):
    check(by_scatter_add, cell)


def test_workaround(cell):
    check(with_a_break, cell)
