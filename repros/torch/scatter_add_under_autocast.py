"""Under autocast, `scatter_add` of a linear layer's messages into a float32 tensor fails on their dtypes.

The layer's output is in half precision, and `scatter_add` does not promote it. The report is on CUDA, whose autocast
has since learnt to. The CPU's autocast has not, so what runs there is the same fault on another device.
"""

import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#51730",
    symptoms=[
        Raises("RuntimeError", r"Expected self\.dtype to be equal to src", on={"torch": ">=1.10"}, cells=["cpu-amp"]),
        Raises("RuntimeError", r"Expected self\.dtype to be equal to src", on={"torch": "<1.9"}, cells=["cuda-amp"]),
    ],
    workaround="Make the output in the dtype of the messages: messages.new_zeros(shape).",
    severity="low",
    apis=["torch.Tensor.scatter_add"],
    triggers=[
        Trigger(
            ["torch.scatter_add", "torch.Tensor.scatter_add", "torch.Tensor.scatter_add_"],
            data="the source comes from a linear layer, and the output is float32",
        )
    ],
    emulated={"cpu-amp": "an analogue: the CPU's own autocast, in place of CUDA's"},
    confirmed={"torch": "1.10.2 1.12.1 1.13.1 2.0.1 2.1.2 2.2.1 2.3.1 2.5.1 2.7.1 2.9.1 2.13.0 2.14.1 2.15.0 2.16.0"},
)

REPORTED = Graph(2, [(0, 0), (1, 0)], x=[[1, 1], [1, 1]])


def neighbour_sums(graph, cell, like_messages):
    def layer(data):
        messages = torch.nn.functional.linear(data.x, cell.tensor([[1, 0], [0, 1]]))[data.edge_index[0]]
        out = (messages if like_messages else data.x).new_zeros(data.x.shape)
        return out.scatter_add(0, data.edge_index[1].view(-1, 1).expand_as(messages), messages)

    return on_pyg.per_node_in_torch(layer, graph, cell)


@BUG.xfail
def test_reported(cell):
    assert_close(neighbour_sums(REPORTED, cell, like_messages=False), [[2, 2], [0, 0]], cell)


@BUG.xfail
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_close(neighbour_sums(graph, cell, like_messages=False), graph.reduced(sum), cell)


@given_graphs(REPORTED, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    assert_close(neighbour_sums(graph, cell, like_messages=True), graph.reduced(sum), cell)
