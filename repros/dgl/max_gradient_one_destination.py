"""With one destination node, as in a batch of one seed, the gradient of `u_mul_e` under `max` or `min` is wrong.

The winning edges come back from the kernel as one row with a stride of 1, which sends `torch.gather` down a fast path
that uses the first column's winner for all columns. Second derivatives of any message go the same way.
"""

import dgl
import torch

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close, needs

BUG = Bug(
    source="pytorch/pytorch#129093",
    symptoms=[WrongValue(on={"dgl": ">=0.5", "torch": ">=2.0,<2.6"}, cells=["cpu"])],
    workaround="Multiply with apply_edges, and take the maximum of copy_e.",
    apis=["dgl.ops.u_mul_e_max"],
    affects=[
        "dgl.ops.u_mul_e_max",
        "dgl.DGLGraph.multi_update_all",
        "dgl.DGLGraph.update_all",
        "dgl.broadcast_edges",
        "dgl.broadcast_nodes",
        "dgl.function",
        "dgl.max_edges",
        "dgl.max_nodes",
        "dgl.mean_edges",
        "dgl.mean_nodes",
        "dgl.nn.pytorch.EdgeConv",
        "dgl.nn.pytorch.GINConv",
        "dgl.nn.pytorch.GMMConv",
        "dgl.nn.pytorch.MaxPooling",
        "dgl.nn.pytorch.NNConv",
        "dgl.nn.pytorch.SAGEConv",
        "dgl.ops.copy_e_min",
        "dgl.ops.copy_u_max",
        "dgl.ops.gspmm",
        "dgl.readout_edges",
        "dgl.readout_nodes",
        "dgl.softmax_edges",
        "dgl.softmax_nodes",
        "dgl.sum_edges",
        "dgl.sum_nodes",
    ],
    only={"fp32": "Precision plays no part.", "sampled": "It takes a block."},
    confirmed={"dgl": "0.6.1 0.9.1 1.0.4 1.1.0 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0", "torch": "2.0.1 2.3.1"},
    clean={"torch": "1.10.2"},
)


def gradient(cell, maximum):
    """The first source wins the first column, and the second the second. Each gets its own edge's weight."""
    block = dgl.create_block((cell.ids([0, 1]), cell.ids([0, 0])), 2, 1)
    x, w = cell.tensor([[1, 0], [0, 1]], requires_grad=True), cell.tensor([[2, 2], [3, 3]])
    return torch.autograd.grad(maximum(block, x, w).sum(), x)[0]


@BUG.xfail
@needs("dgl.create_block")
def test_reported(cell):
    assert_close(gradient(cell, dgl.ops.u_mul_e_max), [[2, 0], [0, 3]], cell, "the gradient")


@needs("dgl.create_block")
def test_workaround(cell):
    got = gradient(cell, lambda g, x, w: dgl.ops.copy_e_max(g, dgl.ops.u_mul_e(g, x, w)))
    assert_close(got, [[2, 0], [0, 3]], cell, "the gradient")
