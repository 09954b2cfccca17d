"""With NumPy 2, a torch before 2.3 imports with a warning, and then fails wherever an array meets a tensor.

Those wheels were compiled against NumPy 1, and nothing in their requirements keeps NumPy there. DGL converts arrays
even to build a graph with several types.
"""

import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pytorch/pytorch#132179",
    related=["pytorch/pytorch#107302"],
    symptoms=[
        Raises(
            "RuntimeError",
            r"Numpy is not available|Could not infer dtype of numpy\.\w+",
            on={"torch": "<2.3", "numpy": ">=2"},
        ),
        Raises("TypeError", r"can't assign a numpy\.\w+ to a torch", on={"torch": "<2.3", "numpy": ">=2"}),
    ],
    everywhere=True,
    workaround="Install numpy<2. In code of your own, convert through tolist().",
    severity="low",
    apis=["torch.from_numpy"],
    affects=["torch", "dgl", "torch_geometric"],
    fix="torch 2.3.0",
    requires={"numpy": ""},
    warns=[r"Failed to initialize NumPy: _ARRAY_API not found"],
    only={
        "cpu": "One device: an array is on the CPU.",
        "fp32": "Not computed: the bridge to NumPy is missing, so no array of any dtype is read.",
        "full": "No graph: it converts one array.",
    },
    confirmed={"torch": "1.9.0 2.0.1", "numpy": "2.0.2"},
    clean={"torch": "2.4.1", "numpy": "1.26.4"},
)


def ids():
    import numpy

    return numpy.arange(3)


@BUG.xfail
def test_reported(cell):
    assert_equal(torch.from_numpy(ids()), [0, 1, 2])


def test_workaround(cell):
    assert_equal(torch.tensor(ids().tolist()), [0, 1, 2])
