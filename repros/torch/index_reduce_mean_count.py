"""In half precision, the mean of `index_reduce` is too large wherever many values meet.

The values are counted in their own dtype, and adding 1 changes nothing from 256 on in bfloat16, or 2048 in float16.
"""

from statistics import mean

import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#139242",
    related=["pytorch/pytorch#139264"],
    symptoms=[
        WrongValue(on={"torch": ">=1.12"}, cells=["bf16"]),
        WrongValue(on={"torch": ">=1.12"}, cells=["fp16", "bf16"], label="thousands"),
    ],
    workaround="Reduce in float32, and cast the result back.",
    severity="medium",
    apis=["torch.index_reduce"],
    triggers=[
        Trigger(
            ["torch.index_reduce", "torch.Tensor.index_reduce", "torch.Tensor.index_reduce_"],
            "reduce == 'mean'",
            data="hundreds of values go to one place",
        )
    ],
    confirmed={"torch": "1.12.1 1.13.1 2.0.1 2.1.2 2.2.1 2.3.1 2.5.1 2.6.0 2.7.1 2.9.1 2.13.0 2.14.1 2.15.0 2.16.0"},
)

HUB = Graph(4, [(2, 0), (3, 0)] * 256, w=[0, 1] * 256)


def means(values, index, count):
    return values.new_zeros(count).index_reduce(0, index, values, "mean", include_self=False)


def diluted_means(graph, cell, dtype):
    """Each message comes with 4095 zeros, so that the sums stay exact and only the counts are large."""

    def layer(data):
        source, destination = data.edge_index
        values = torch.nn.functional.pad(data.x[source, :1], (0, 4095)).flatten()
        return 4096 * means(values.to(dtype), destination.repeat_interleave(4096), len(data.x))

    return on_pyg.per_node_in_torch(layer, graph, cell).to(cell.dtype)


@BUG.xfail
def test_reported(cell):
    out = on_pyg.per_node_in_torch(lambda data: means(data.w, data.edge_index[1], len(data.x)), HUB, cell)
    assert_close(out[:1], [0.5], cell)


@BUG.xfail("thousands", when=lambda graph: any(row[0] for row in graph.reduced(sum)))
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_close(diluted_means(graph, cell, cell.dtype), [row[0] for row in graph.reduced(mean)], cell)


@given_graphs(where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    """The call stays: its values are float32."""
    assert_close(diluted_means(graph, cell, torch.float32), [row[0] for row in graph.reduced(mean)], cell)
