"""On CUDA, `torch.bmm` of a sparse batch and a dense one raises in bfloat16.

The kernel exists for float32 and float64 alone. The report asks for it for sparse attention, and gives no input.
"""

import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, given_graphs, on_pyg

BUG = Bug(
    source="pytorch/pytorch#80574",
    related=["pytorch/pytorch#136186"],
    symptoms=[
        Raises(
            "RuntimeError",
            r"\"bmm_sparse_cuda\" not implemented for 'BFloat16'",
            on={"torch": ">=1.6"},
            cells=["cuda-bf16"],
        )
    ],
    workaround="Multiply in float32, with autocast off, and cast the product back.",
    severity="low",
    apis=["torch.bmm"],
    triggers=[Trigger("torch.bmm", data="its first argument is sparse", beside=["torch.sparse_coo_tensor"])],
    requires={"torch": ">=1.6"},  # An older torch multiplies no sparse batch.
    unconfirmed="It needs a GPU, and is predicted from the report.",
)

GRAPH = Graph(3, [(0, 2), (1, 2), (2, 0)])


def check(multiply, graph, cell):
    def layer(data):
        entries = torch.cat([torch.zeros_like(data.edge_index[:1]), data.edge_index.flip(0)])
        batch = torch.sparse_coo_tensor(entries, torch.ones_like(data.w), [1, len(data.x), len(data.x)])
        return multiply(batch, data.x.unsqueeze(0), cell)[0]

    assert_close(on_pyg.per_node_in_torch(layer, graph, cell), graph.reduced(sum), cell)


def as_they_are(batch, x, cell):
    return torch.bmm(batch, x)


def in_float32(batch, x, cell):
    with cell.autocast(enabled=False):
        return torch.bmm(batch.float(), x.float()).to(x.dtype)


@BUG.xfail
def test_reported(cell):
    check(as_they_are, GRAPH, cell)


@BUG.xfail
@given_graphs(where=lambda graph: graph.edges)
def test_any_graph(cell, graph):
    check(as_they_are, graph, cell)


@given_graphs(GRAPH, where=lambda graph: graph.edges)
def test_workaround(cell, graph):
    check(in_float32, graph, cell)
