"""Backward through `LapPosEncoder("DeepSet", ...)` always fails, so it cannot be trained.

It zeroes the padding in place, in the output of a ReLU, which autograd needs.
"""

import dgl
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import assert_close, meets

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[Raises("RuntimeError", r"modified by an inplace operation.*ReluBackward", on={"dgl": ">=1.1"})],
    severity="low",
    workaround="Have a forward hook on its pe_encoder return a clone of the output.",
    apis=["dgl.nn.LapPosEncoder"],
    affects=["dgl.nn.LapPosEncoder", "dgl.nn.pytorch.LapPosEncoder"],
    triggers=[Trigger("dgl.nn.LapPosEncoder", "model_type == 'DeepSet'", data="it is trained")],
    only={"full": "No graph: it takes eigenvalues and eigenvectors, a row for each node."},
    confirmed={"dgl": "1.1.3 2.3.0"},
)


def check(cell, hooked):
    encoder = cell.place(dgl.nn.LapPosEncoder("DeepSet", num_layer=1, k=1, dim=1))
    for weight in encoder.parameters():
        torch.nn.init.ones_(weight)
    if hooked:
        encoder.pe_encoder.register_forward_hook(lambda module, inputs, output: output.clone())
    encoder(eigvals=cell.tensor([[2]]), eigvecs=cell.tensor([[3]])).sum().backward()
    assert_close(encoder.linear.weight.grad, [[3, 2]], cell, "the gradient")


@BUG.xfail
@meets("lap_pos_encoder_float32")
def test_reported(cell):
    check(cell, hooked=False)


@meets("lap_pos_encoder_float32")
def test_workaround(cell):
    """The call stays: the layer gets a hook."""
    check(cell, hooked=True)
