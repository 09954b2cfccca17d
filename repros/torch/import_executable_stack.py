"""`import torch` fails with "cannot enable executable stack" on glibc 2.41 and later, which Debian 13 has.

Some builds of `libtorch_cpu.so` are marked as needing an executable stack. Older C libraries granted that to a library
that is loaded at run time, and 2.41 refuses.
"""

import os
import subprocess
import sys

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="conda-forge/pytorch-cpu-feedstock#350",
    fix="conda-forge/pytorch-cpu-feedstock#355",
    breaks_import="torch",
    symptoms=[
        Raises(
            "ImportError",
            r"cannot enable executable stack",
            on={"torch": "<2.7"},
            machine="the C library and the build of torch",
        )
    ],
    workaround="Set `GLIBC_TUNABLES=glibc.rtld.execstack=2`, or run `patchelf --clear-execstack` (0.18 or later) "
    "on the library that the error names.",
    severity="low",
    only={
        "cpu": "Not computed: the import fails before a device is chosen.",
        "fp32": "Not computed: the import fails before there is a tensor.",
        "full": "Not computed: the import fails before there is a graph.",
    },
    confirmed={"torch": "2.3.1"},
)


@BUG.xfail
def test_reported(cell):
    import torch

    assert_equal(torch.ones(2).sum(), 2)


def test_workaround(cell):
    # The C library reads this as a process starts.
    env = {**os.environ, "GLIBC_TUNABLES": "glibc.rtld.execstack=2"}
    assert_equal(subprocess.run([sys.executable, "-c", "import torch"], env=env).returncode, 0, "the exit code")
