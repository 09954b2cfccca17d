"""Under a CPU's autocast, `MultiheadAttention` fails if it is given a padding mask and asked for no weights.

The mask is made in the dtype of the input, and the projected query is lowered. PyG's set transformers call it in this
way.
"""

import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pytorch/pytorch#99012",
    symptoms=[
        Raises(
            "RuntimeError",
            r"Expected attn_mask dtype to be bool or to match",
            on={"torch": ">=2.0,<2.2"},
            cells=["cpu-amp"],
        )
    ],
    workaround="Turn autocast off around the attention.",
    apis=["torch.nn.MultiheadAttention"],
    affects=[
        "torch.nn.MultiheadAttention",
        "torch_geometric.nn.GPSConv",
        "torch_geometric.nn.GraphMultisetTransformer",
        "torch_geometric.nn.PatchTransformerAggregation",
        "torch_geometric.nn.SetTransformerAggregation",
    ],
    related=["pytorch/pytorch#111276"],
    requires={"torch": ">=1.9"},  # Not tried on older releases.
    only={"full": "It takes plain tensors."},
    confirmed={"torch": "2.0.1 2.1.2"},
    clean={"torch": "2.2.1 2.3.1 2.5.1 2.7.1 2.9.1 2.15.0 2.16.0"},
)


def shape_of_output(cell, autocast):
    x, attention = cell.tensor([[[1, 2]]]), cell.place(torch.nn.MultiheadAttention(2, 1))
    with cell.autocast(enabled=autocast):
        return list(attention(x, x, x, cell.ids([[0]]).bool(), need_weights=False)[0].shape)


@BUG.xfail
def test_reported(cell):
    assert_equal(shape_of_output(cell, autocast=True), [1, 1, 2])


def test_workaround(cell):
    assert_equal(shape_of_output(cell, autocast=False), [1, 1, 2])
