"""In half precision on a CPU, `index_put(accumulate=True)` loses terms, and with it the gradient of `x[index]`.

Each term is rounded into the output in turn, so a sum stops at 2048 times its terms in float16, or 256 in bfloat16.
"""

import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#156173",
    pitfall=True,
    symptoms=[WrongValue(on={"torch": ">=1.0"}, cells=["cpu-fp16", "cpu-bf16"])],
    workaround="Index a float32 copy, so that backward accumulates in float32: x.float()[index].",
    severity="medium",
    apis=["torch.Tensor.index_put"],
    triggers=[
        Trigger(
            ["torch.index_put", "torch.Tensor.index_put", "torch.Tensor.index_put_"],
            "accumulate == True",
            data="hundreds of values go to one place",
        )
    ],
    confirmed={"torch": "1.1.0 1.5.1 1.6.0 1.9.0 1.10.2 1.13.1 2.0.1 2.2.1 2.3.1 2.5.1 2.7.1 2.9.1 2.15.0 2.16.0"},
)

HUB = Graph(4, [(2, 0), (3, 0)] * 2048, w=[1] * 4096)


def input_gradient(graph, cell, dtype):
    """Each edge reads its source 4096 times, at a weight of 1/4096, so the gradient is the out-degree."""
    x = cell.tensor(graph.x, requires_grad=True)

    def layer(data):
        source, destination = data.edge_index.repeat(1, 4096)
        messages = data.x[:, 0].to(dtype)[source].float() / 4096
        return messages.new_zeros(len(data.x)).index_add(0, destination, messages)

    on_pyg.per_node_in_torch(layer, graph, cell, x).sum().backward()
    return x.grad[:, 0]


@BUG.xfail
def test_reported(cell):
    def layer(data):
        return data.w.new_zeros(len(data.x)).index_put((data.edge_index[1],), data.w, accumulate=True)

    assert_close(on_pyg.per_node_in_torch(layer, HUB, cell)[:1], [4096], cell)


@BUG.xfail(when=lambda graph: graph.edges)
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_close(input_gradient(graph, cell, cell.dtype), graph.out_degrees, cell, "the gradient")


@given_graphs(where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    assert_close(input_gradient(graph, cell, torch.float32), graph.out_degrees, cell, "the gradient")
