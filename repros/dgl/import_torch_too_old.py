"""`import dgl` refuses a torch that pip let it be installed beside.

DGL checks torch's version on import, and its wheels do not require torch at all. Even a patch release of DGL may raise
the oldest that it takes.
"""

import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import NotRun, assert_equal, meets

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    pitfall=True,
    breaks_import="dgl",
    symptoms=[
        Raises("Exception", r"Detected an old version of PyTorch", on={"dgl": ">=0.6,<0.7", "torch": "<1.5"}),
        Raises("RuntimeError", r"DGL requires PyTorch >= ", on={"dgl": ">=0.9,<1.1.1", "torch": "<1.9"}),
        Raises("RuntimeError", r"DGL requires PyTorch >= ", on={"dgl": ">=1.1.1,<1.1.3", "torch": "<1.12"}),
        Raises("RuntimeError", r"DGL requires PyTorch >= ", on={"dgl": ">=1.1.3,<2.2", "torch": "<1.13"}),
        Raises("RuntimeError", r"DGL requires PyTorch >= ", on={"dgl": ">=2.2,<2.3", "torch": "<2.0"}),
        Raises("RuntimeError", r"DGL requires PyTorch >= ", on={"dgl": ">=2.3", "torch": "<2.1"}),
    ],
    severity="low",
    workaround="Install the torch that the message names. DGL 2.4 and earlier ask for 2.1 at most.",
    requires={"dgl": ">=0.5"},
    only={
        "cpu": "Not computed: an import uses no device.",
        "fp32": "Not computed: the import fails before any tensor is made.",
        "full": "Not computed: the import fails before any graph is made.",
    },
    confirmed={"dgl": "1.1.3", "torch": "1.10.2"},
    clean={"dgl": "0.9.0 1.1.0", "torch": "2.3.1"},
)


def edges_after_import():
    import dgl

    return dgl.graph(([0], [1])).number_of_edges()


@BUG.xfail
@meets("import_collections_mapping")
@meets("import_graphbolt_library_missing")
@meets("import_torchdata_datapipes")
def test_reported(cell):
    assert_equal(edges_after_import(), 1)


@meets("import_collections_mapping")
@meets("import_graphbolt_library_missing")
@meets("import_torchdata_datapipes")
def test_workaround(cell):
    if [int(part) for part in torch.__version__.split(".")[:2]] < [2, 1]:
        raise NotRun("this torch is older than 2.1")
    assert_equal(edges_after_import(), 1)
