"""`import dgl` fails on Python 3.10 or later, for want of `collections.Mapping`.

The loaders take that name from `collections`, and Python 3.10 has it only in `collections.abc`. PyPI's one Linux wheel
of DGL 0.8 is for Python 3.10, so it never imports.
"""

import subprocess
import sys

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal, meets

BUG = Bug(
    source="dmlc/dgl#3861",
    breaks_import="dgl",
    symptoms=[
        Raises(
            "ImportError",
            r"cannot import name 'Mapping' from 'collections'",
            on={"dgl": "==0.8.0"},
            machine="Python 3.10 or later, and a DGL before 0.8.0.post2",
        )
    ],
    severity="low",
    workaround="Set collections.Mapping = collections.abc.Mapping before the import, or install DGL 0.9.",
    fix="DGL 0.8.0.post2",
    requires={"dgl": ">=0.8,<1.0"},  # Others have other reasons not to import.
    only={
        "cpu": "Not computed: an import uses no device.",
        "fp32": "Not computed: the import fails before any tensor is made.",
        "full": "Not computed: the import fails before any graph is made.",
    },
    confirmed={"dgl": "0.8.0.post1"},
)


@BUG.xfail
@meets("import_torch_too_old")
def test_reported(cell):
    import dgl

    assert_equal(dgl.graph(([0], [1])).number_of_edges(), 1)


def test_workaround(cell):
    """In a process of its own, so that the alias reaches no other test."""
    script = "import collections.abc; collections.Mapping = collections.abc.Mapping; import dgl"
    assert_equal(subprocess.run([sys.executable, "-c", script], check=False).returncode, 0, "the exit status")
