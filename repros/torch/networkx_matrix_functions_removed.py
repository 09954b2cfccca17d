"""`from_scipy_sparse_matrix`, `from_numpy_matrix` and their counterparts are gone from NetworkX.

NetworkX 3.0 removed them. Much code that prepares graphs still calls them.
"""

import networkx
import numpy

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="networkx/networkx#7239",
    related=["scverse/cellrank#977"],
    mistake=True,
    symptoms=[
        Raises(
            "AttributeError",
            r"module '?networkx'? has no attribute '?(from|to)_(scipy_sparse|numpy)_matrix",
            on={"torch": "", "networkx": ">=3.0"},
        )
    ],
    workaround="Write `array` for `matrix` in the name, as in `from_numpy_array`, or install `networkx<3`.",
    requires={"networkx": "", "numpy": ""},
    confirmed={"networkx": "3.2.1 3.4.2 3.6.1 3.7"},
    clean={"networkx": "2.6.3"},
)


@BUG.xfail
def test_reported(cell):
    assert_equal(networkx.from_numpy_matrix(numpy.eye(2)).number_of_edges(), 2)


def test_workaround(cell):
    assert_equal(networkx.from_numpy_array(numpy.eye(2)).number_of_edges(), 2)
