"""A dataset no longer finds the files that an earlier release downloaded, and downloads them again or fails offline.

Since DGL 1.1 the folder of a dataset that has a `url` is named with a hash of it too.
"""

import os
import tempfile

from dgl.data import DGLDataset

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="dmlc/dgl#5477",
    on_purpose=True,
    severity="medium",
    symptoms=[WrongValue(on={"dgl": ">=1.1"})],
    workaround="Rename the folder to the dataset's `raw_path`, or override `raw_path` and `save_path`.",
    apis=["dgl.data.DGLDataset"],
    triggers=[
        Trigger(
            "dgl.data.DGLDataset",
            "defines('download') and not defines('raw_path')",
            data="it has a `url`, and its files are already on disk",
            on_upgrade=True,
        )
    ],
    only={
        "fp32": "Not computed: it is about a path.",
        "full": "Not computed: it is about a path.",
        "cpu": "One device: it is about a path.",
    },
    confirmed={"dgl": "1.1.0 1.1.3 2.3.0"},
    clean={"dgl": "0.5.3 0.6.0 0.9.0 0.9.1 1.0.4"},
)


class Counting(DGLDataset):
    downloads = 0

    def download(self):
        self.downloads += 1

    def process(self):
        pass


def check(kind):
    with tempfile.TemporaryDirectory() as folder:
        os.mkdir(os.path.join(folder, "toy"))
        assert_equal(kind("toy", url="toy.zip", raw_dir=folder).downloads, 0, "the number of downloads")


@BUG.xfail
def test_reported(cell):
    check(Counting)


def test_workaround(cell):
    """The call stays: a subclass names the old folder."""

    class InOldFolder(Counting):
        @property
        def raw_path(self):
            return os.path.join(self.raw_dir, self.name)

    check(InOldFolder)
