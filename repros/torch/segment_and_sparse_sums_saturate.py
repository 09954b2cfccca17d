"""In half precision on a CPU, `segment_reduce`, `coalesce` and `sparse.mm` lose the terms of a long sum.

Each term is rounded into the output in turn, so a sum stops at 2048 times its terms in float16, or 256 in bfloat16.
`index_add` of rows did the same before torch 2.1, and `segment_reduce` no longer does in 2.16. By their source,
CUDA's kernels for these two add in the same way; that has not been run.
"""

import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, needs, on_pyg

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        WrongValue(on={"torch": ">=1.12,<2.16"}, cells=["fp16", "bf16"]),
        WrongValue(on={"torch": ">=1.9"}, cells=["cpu-fp16", "cpu-bf16"], label="coalesce"),
        WrongValue(on={"torch": ">=1.9"}, cells=["cpu-fp16", "cpu-bf16"], label="product"),
        WrongValue(on={"torch": ">=2.1"}, cells=["cpu-amp"], label="product"),
        WrongValue(on={"torch": "<2.1"}, cells=["cpu-fp16", "cpu-bf16"], label="index_add"),
        WrongValue(on={"torch": ">=1.9"}, cells=["cuda-fp16", "cuda-bf16"], label="index_add"),
    ],
    workaround="Add up in float32.",
    severity="medium",
    apis=["torch.sparse.mm"],
    affects=["torch.sparse.mm", "torch.Tensor.coalesce", "torch.Tensor.index_add", "torch.segment_reduce"],
    triggers=[
        Trigger(
            "torch.segment_reduce",
            "reduce in ('sum', 'mean')",
            data="hundreds of values go to one place",
        ),
        Trigger(
            "torch.Tensor.coalesce",
            data="hundreds of values go to one place",
            label="coalesce",
        ),
        Trigger(
            "torch.sparse.mm",
            data="hundreds of values go to one place",
            label="product",
        ),
        Trigger(
            ["torch.index_add", "torch.Tensor.index_add", "torch.Tensor.index_add_"],
            data="hundreds of values go to one place",
            label="index_add",
        ),
    ],
    pitfall=True,
    requires={"torch": ">=1.9"},  # Not tried on older releases.
    confirmed={"torch": "1.9.0 1.10.2 1.13.1 2.0.1 2.1.2 2.3.1 2.5.1 2.7.1 2.9.1 2.15.0 2.16.0"},
)

COUNT = 4096
HUB = Graph(2, [(1, 0)] * COUNT + [(0, 1)], x=[[1, 1], [1, 1]], w=[1] * (COUNT + 1))


def matrix(data):
    return torch.sparse_coo_tensor(data.edge_index.flip(0), data.w, [len(data.x)] * 2)


def segmented(data):
    source, destination = data.edge_index[:, data.edge_index[1].argsort()]
    return torch.segment_reduce(data.x[source], "sum", lengths=destination.bincount(minlength=len(data.x)))


def added(x, edge_index):
    return torch.zeros_like(x).index_add(0, edge_index[1], x[edge_index[0]])


@BUG.xfail
@needs("torch.index_reduce")  # `segment_reduce` was a prototype before this came.
def test_reported(cell):
    assert_close(on_pyg.per_node_in_torch(segmented, HUB, cell)[:1], [[COUNT] * 2], cell)


@BUG.xfail("coalesce")
def test_coalesce(cell):
    data, _ = on_pyg.loaded_in_torch(HUB, cell)
    assert_close(matrix(data).coalesce().values().float().max()[None], [COUNT], cell)


@BUG.xfail("product")
def test_product(cell):
    out = on_pyg.per_node_in_torch(lambda data: torch.sparse.mm(matrix(data), data.x), HUB, cell)
    assert_close(out[:1], [[COUNT] * 2], cell)


@BUG.xfail("index_add")
def test_index_add(cell):
    out = on_pyg.per_node_in_torch(lambda data: added(data.x, data.edge_index), HUB, cell)
    assert_close(out[:1], [[COUNT] * 2], cell)


@BUG.xfail(when=lambda graph: any(any(graph.x[u]) for u in graph.src))
@needs("torch.index_reduce")
@given_graphs(where=lambda graph: min(graph.in_degrees))  # An older torch refuses empty input.
def test_any_graph(cell, graph):
    def layer(data):  # Each message is sent in equal parts.
        data.x, data.edge_index = data.x / COUNT, data.edge_index.repeat(1, COUNT)
        return segmented(data)

    assert_close(on_pyg.per_node_in_torch(layer, graph, cell), graph.reduced(sum), cell)


def test_workaround(cell):
    data, _ = on_pyg.loaded_in_torch(HUB, cell)
    assert_close(matrix(data).float().coalesce().values().max(), COUNT, cell)
    assert_close(added(data.x.float(), data.edge_index).max(), COUNT, cell)
