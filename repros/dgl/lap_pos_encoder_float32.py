"""`LapPosEncoder` fails on a dtype mismatch when the whole model is in half precision.

It casts its input to float32, whatever the dtype of its weights.
"""

import dgl
import torch

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"mat1 and mat2 must have the same dtype",
            through=["lap_pos_encoder"],
            on={"dgl": ">=1.1"},
            cells=["fp16", "bf16"],
        )
    ],
    severity="low",
    workaround="Keep the encoder in float32, and cast its output.",
    apis=["dgl.nn.LapPosEncoder"],
    affects=["dgl.nn.LapPosEncoder", "dgl.nn.pytorch.LapPosEncoder"],
    triggers=[Trigger("dgl.nn.LapPosEncoder", data="the whole model is in half precision")],
    only={"full": "No graph: it takes eigenvalues and eigenvectors, a row for each node."},
    confirmed={"dgl": "1.1.3 2.3.0"},
)


def check(cell, prepare):
    encoder = prepare(cell.place(dgl.nn.LapPosEncoder("DeepSet", num_layer=1, k=1, dim=1)))
    for weight in encoder.parameters():
        torch.nn.init.ones_(weight)
    out = encoder(eigvals=cell.tensor([[2]]), eigvecs=cell.tensor([[3]]))
    assert_close(out.to(cell.dtype), [[2 + 3 + 1]], cell)


@BUG.xfail
def test_reported(cell):
    check(cell, lambda encoder: encoder)


def test_workaround(cell):
    check(cell, lambda encoder: encoder.float())
