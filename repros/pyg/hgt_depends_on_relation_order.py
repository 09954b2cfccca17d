"""`HGTConv` applies one relation's weights to another if `edge_index_dict` is not in the order of its metadata.

It lists the relations as the dict has them, and tells `HeteroLinear` that they are sorted.
"""

import torch
from torch_geometric.nn import HGTConv

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="Snapchat/GiGL#191",
    symptoms=[WrongValue(on={"torch-geometric": ">=2.5"})],
    workaround="Order the dict as the metadata is.",
    apis=["torch_geometric.nn.HGTConv"],
    clean={"torch-geometric": "2.4.0"},
    confirmed={"torch-geometric": "2.5.3 2.6.1 2.7.0 2.8.1"},
    requires={"torch-geometric": ">=2.4"},  # An older HGTConv has other weights.
    only={"fp32": "The fault is in the formula.", "full": "It does not depend on sampling."},
)


RELATIONS = [("a", "r", "b"), ("a", "s", "b")]


def received(order, cell):
    """Only s has an edge. It scales the value 1 by 20, where r would by 10, and GELU keeps numbers of that size."""
    conv = cell.place(HGTConv(2, 1, (["a", "b"], RELATIONS)))
    for name, parameter in conv.named_parameters():
        torch.nn.init.constant_(parameter, 0 if name.endswith("bias") else 1)
    conv.v_rel.weight.data = cell.tensor([[[10]], [[20]]])
    x = {"a": cell.tensor([[1, 0]]), "b": cell.tensor([[0, 0]])}
    return conv(x, {key: cell.ids([[0], [0]] if key[1] == "s" else [[], []]) for key in order})["b"]


@BUG.xfail
def test_reported(cell):
    assert_close(received(RELATIONS[::-1], cell), [[20]], cell)


def test_workaround(cell):
    assert_close(received(RELATIONS, cell), [[20]], cell)
