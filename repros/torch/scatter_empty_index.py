"""`scatter` with an empty index returns uninitialised memory.

It returns early, before it has copied its input to the output.
"""

from gnnrepro import Bug, WrongValue
from gnnrepro.harness import assert_close

BUG = Bug(
    source="pytorch/pytorch#70662",
    fix="pytorch/pytorch#70662",
    symptoms=[WrongValue(on={"torch": "==1.10.*"}, varies=True)],
    workaround="Clone the input, and use scatter_.",
    apis=["torch.Tensor.scatter"],
    related=["pytorch/pytorch#71059"],
    requires={"torch": ">=1.9"},  # Not tried on older releases.
    only={"full": "It takes plain tensors.", "fp32": "The fault is the same in any precision."},
    confirmed={"torch": "1.10.2"},
    clean={"torch": "1.9.0 1.13.1 2.0.1 2.1.2 2.3.1 2.5.1 2.7.1 2.9.1 2.15.0 2.16.0"},
)


VALUES = [3.25, -7.5, 11.75]


@BUG.xfail
def test_reported(cell):
    x = cell.tensor(VALUES) * 2  # No memory that has been freed holds these.
    assert_close(x.scatter(0, cell.ids([]), x[:0]), [6.5, -15, 23.5], cell)


def test_workaround(cell):
    x = cell.tensor(VALUES)
    assert_close(x.clone().scatter_(0, cell.ids([]), x[:0]), VALUES, cell)
