"""Code that imports from `torch._six` fails on a newer torch.

That private module lost `container_abcs` and `int_classes` in torch 1.9, and is gone since 2.0. PyG up to 1.7.0 imports
them.
"""

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="pyg-team/pytorch_geometric#2482",
    mistake=True,
    symptoms=[
        Raises(
            "ImportError",
            r"cannot import name '(container_abcs|int_classes|string_classes)' from 'torch\._six'"
            r"|No module named 'torch\._six'",
            on={"torch": ">=1.9"},
        )
    ],
    workaround="Upgrade the package that makes the import. In your own code, use `collections.abc`, `int`, `str` "
    "and `math.inf`.",
    confirmed={"torch": "1.9.0 1.10.2 2.0.1 2.3.1 2.7.1 2.15.0"},
    clean={"torch": "1.0.0"},
)


@BUG.xfail
def test_reported(cell):
    from torch._six import container_abcs

    assert_equal(isinstance({}, container_abcs.Mapping), True)


def test_workaround(cell):
    from collections import abc as container_abcs

    assert_equal(isinstance({}, container_abcs.Mapping), True)
