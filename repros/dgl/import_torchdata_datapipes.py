"""`import dgl` fails for want of `torchdata.datapipes`.

DGL builds GraphBolt on datapipes and from 2.1 imports it always, but puts no upper bound on torchdata. torchdata 0.10
removed datapipes, so a fresh installation is broken.
"""

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal, meets, needs

BUG = Bug(
    source="dmlc/dgl#7891",
    breaks_import="dgl",
    symptoms=[
        Raises("ModuleNotFoundError", r"'torchdata\.datapipes'", on={"dgl": ">=2.1,<2.4", "torchdata": ">=0.10"})
    ],
    severity="low",
    workaround="Install torchdata 0.9 or older, which needs a torch older than 2.16.",
    requires={"dgl": ">=0.5"},
    only={
        "cpu": "Not computed: an import uses no device.",
        "fp32": "Not computed: the import fails before any tensor is made.",
        "full": "Not computed: the import fails before any graph is made.",
    },
    confirmed={"dgl": "2.1.0 2.3.0", "torchdata": "0.10.1 0.11.0"},
    clean={"dgl": "1.1.3 2.0.0", "torchdata": "0.7.1"},
)


def edges_after_import():
    import dgl

    return dgl.graph(([0], [1])).number_of_edges()


@BUG.xfail
@meets("import_graphbolt_library_missing")
@meets("import_collections_mapping")
@meets("import_torch_too_old")
def test_reported(cell):
    assert_equal(edges_after_import(), 1)


@meets("import_graphbolt_library_missing")
@meets("import_collections_mapping")
@meets("import_torch_too_old")
@needs("torchdata.datapipes")
def test_workaround(cell):
    assert_equal(edges_after_import(), 1)
