"""In half precision, `scatter_add` stops adding once a sum is a few hundred or thousand times its terms.

It accumulates in the dtype of its input, so 4096 ones add up to 2048 in float16 and 256 in bfloat16. The report is on
`torch_scatter.scatter`, whose sum and mean call this operator. CUDA's atomic additions round in the same way.
"""

import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="rusty1s/pytorch_scatter#269",
    symptoms=[
        WrongValue(on={"torch": "<2.1"}, cells=["cpu-fp16", "cpu-bf16"]),
        WrongValue(on={"torch": ">=1.0"}, cells=["cuda-fp16", "cuda-bf16"]),
    ],
    workaround="Accumulate in float32, and cast the result back.",
    severity="medium",
    apis=["torch.Tensor.scatter_add"],
    affects=[
        "torch.Tensor.scatter_add",
        "torch.Tensor.scatter_reduce",
        "torch_geometric.EdgeIndex.matmul",
        "torch_geometric.utils.cumsum",
        "torch_geometric.utils.degree",
        "torch_geometric.utils.group_argsort",
        "torch_geometric.utils.group_cat",
        "torch_geometric.utils.scatter",
        "torch_geometric.utils.segment",
        "torch_geometric.utils.segment_logsumexp",
        "torch_geometric.utils.softmax",
        "torch_geometric.utils.spmm",
    ],
    triggers=[
        Trigger(
            [
                "torch.scatter_add",
                "torch.Tensor.scatter_add",
                "torch.Tensor.scatter_add_",
                "torch_geometric.utils.scatter",
            ],
            data="hundreds of values go to one place",
        )
    ],
    fix="torch 2.1.0, on a CPU only",
    confirmed={"torch": "1.5.1 1.6.0 1.7.1 1.8.1 1.9.0 1.10.2 1.11.0 1.12.1 1.13.1 2.0.0 2.0.1"},
    clean={"torch": "2.1.2 2.2.1 2.3.1 2.4.1 2.5.1 2.6.0 2.7.1 2.9.1 2.10.0 2.12.1 2.13.0 2.14.1 2.15.0 2.16.0"},
)

HUB = Graph(4, [(2, 0), (3, 0)] * 2048, w=[1] * 4096)


def sums(values, index, count):
    return values.new_zeros(count).scatter_add(0, index, values)


def sums_of_parts(graph, cell, dtype):
    """Each message is sent as 4096 equal parts."""

    def layer(data):
        source, destination = data.edge_index.repeat(1, 4096)
        return sums((data.x.float()[:, 0][source] / 4096).to(dtype), destination, len(data.x))

    return on_pyg.per_node_in_torch(layer, graph, cell).to(cell.dtype)


@BUG.xfail
def test_reported(cell):
    out = on_pyg.per_node_in_torch(lambda data: sums(data.w, data.edge_index[1], len(data.x)), HUB, cell)
    assert_close(out[:1], [4096], cell)


@BUG.xfail(when=lambda graph: any(graph.x[u][0] for u in graph.src))
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    assert_close(sums_of_parts(graph, cell, cell.dtype), [row[0] for row in graph.reduced(sum)], cell)


@given_graphs(where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    assert_close(sums_of_parts(graph, cell, torch.float32), [row[0] for row in graph.reduced(sum)], cell)
