"""`import dgl` cannot find the GraphBolt library after torch is upgraded, even by a patch release.

A build of DGL holds one such library for each release of torch on a fixed list, and from 2.1 loads it on import.
Nothing in its requirements keeps torch on that list. A wheel from PyPI also misses a listed torch whose version has a
`.post` suffix, as some of conda-forge's do.
"""

from importlib.util import find_spec
from pathlib import Path

import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import NotRun, assert_equal, meets

BUG = Bug(
    source="dmlc/dgl#7822",
    related=["dmlc/dgl#7157", "dmlc/dgl#7438", "dmlc/dgl#7835"],
    breaks_import="dgl",
    symptoms=[
        Raises("FileNotFoundError", r"DGL C\+\+ graphbolt library", on={"dgl": "==2.1.0", "torch": "<2.0 || >2.2.1"}),
        Raises("FileNotFoundError", r"DGL C\+\+ graphbolt library", on={"dgl": ">=2.1,<2.4", "torch": ">=2.4"}),
        Raises(
            "FileNotFoundError",
            r"libgraphbolt_pytorch_[\d.]+post\d",
            on={"dgl": ">=2.1,<2.4", "torch": ">=2.0,<2.2.1"},
            machine="a build of torch whose version has a .post suffix",
        ),
    ],
    severity="low",
    workaround="Install a torch that is named by a file in dgl/graphbolt: for DGL 2.1.0, one from 2.0.0 to 2.2.1.",
    requires={"dgl": ">=0.5"},
    only={
        "cpu": "Not computed: an import uses no device.",
        "fp32": "Not computed: the import fails before any tensor is made.",
        "full": "Not computed: the import fails before any graph is made.",
    },
    confirmed={"dgl": "2.1.0 2.3.0", "torch": "2.5.1 2.16.0"},
    clean={"dgl": "1.1.3 2.0.0", "torch": "2.2.1 2.3.1"},
)


def edges_after_import():
    import dgl

    return dgl.graph(([0], [1])).number_of_edges()


@BUG.xfail
@meets("import_torchdata_datapipes")
@meets("import_collections_mapping")
@meets("import_torch_too_old")
def test_reported(cell):
    assert_equal(edges_after_import(), 1)


@meets("import_torchdata_datapipes")
@meets("import_collections_mapping")
@meets("import_torch_too_old")
def test_workaround(cell):
    release = ".".join(torch.__version__.partition("+")[0].split(".")[:3])
    if not any(Path(find_spec("dgl").origin).parent.glob(f"graphbolt/*_pytorch_{release}.*")):
        raise NotRun("no file in dgl/graphbolt names this torch")
    try:
        assert_equal(edges_after_import(), 1)
    except FileNotFoundError as error:
        if ".post" in str(error):
            raise NotRun("no file in dgl/graphbolt names this torch with its .post suffix") from None
        raise
