"""`load_state_dict` is given a whole training checkpoint.

The weights are one entry of it, beside the epoch and the optimiser's state.
"""

import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="CVI-SZU/ME-GraphAU#17",
    mistake=True,
    symptoms=[
        Raises(
            "RuntimeError",
            r"Unexpected key\(s\) in state_dict: "
            r'[^\n]*?"(epoch|state_dict|model_state_dict|optimizer|optimizer_state_dict)"',
            on={"torch": ""},
        )
    ],
    workaround='Pass that entry, such as `checkpoint["state_dict"]`.',
    confirmed={"torch": "1.0.0 1.9.0 1.10.2 2.0.1 2.3.1 2.7.1 2.15.0"},
)


def loaded(choose, cell):
    layer = torch.nn.Linear(1, 1, bias=False)
    layer.load_state_dict(choose({"epoch": 3, "state_dict": {"weight": cell.tensor([[5]])}}))
    return layer.weight


@BUG.xfail
def test_reported(cell):
    assert_equal(loaded(dict, cell), [[5]])


def test_workaround(cell):
    assert_equal(loaded(lambda checkpoint: checkpoint["state_dict"], cell), [[5]])
