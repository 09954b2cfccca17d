"""The saved keys and the model's differ by a leading "module.".

`DataParallel` and `DistributedDataParallel` hold the model under that name, and only one side was wrapped.
"""

import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="Abe404/root_painter#184",
    related=["dontLoveBugs/DORN_pytorch#4"],
    mistake=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r'(?s)Missing key\(s\) in state_dict: "([\w.]+)".*Unexpected key\(s\) in state_dict: '
            r'[^\n]*?"module\.\1"'
            r'|Missing key\(s\) in state_dict: "module\.([\w.]+)".*Unexpected key\(s\) in state_dict: [^\n]*?"\2"',
            on={"torch": ""},
        )
    ],
    workaround="Strip the prefix from the keys, or load into `model.module`. Do not pass `strict=False`, which "
    "would load nothing.",
    confirmed={"torch": "1.0.0 1.9.0 1.10.2 2.0.1 2.3.1 2.7.1 2.15.0"},
)


def loaded(rename, cell):
    layer = torch.nn.Linear(1, 1, bias=False)
    layer.load_state_dict({rename("module.weight"): cell.tensor([[5]])})
    return layer.weight


@BUG.xfail
def test_reported(cell):
    assert_equal(loaded(str, cell), [[5]])


def test_workaround(cell):
    assert_equal(loaded(lambda key: key[len("module.") :], cell), [[5]])
