"""`dgl.load_graphs` is given a file that `dgl.save_graphs` did not write, or did not finish.

It reads only DGL's own binary format, and not a pickle or what `torch.save` wrote.
"""

import pickle
import tempfile
from pathlib import Path

import dgl

from gnnrepro import Bug, Raises
from gnnrepro.harness import assert_equal

BUG = Bug(
    source="dmlc/dgl#883",
    mistake=True,
    symptoms=[
        Raises(
            "DGLError",
            r"Invalid DGL files?|Invalid DLTensor file format|Invalid DGL Version|Invalid DGL graph file",
            through=["load_graphs"],
            on={"dgl": ""},
        )
    ],
    workaround="Load a file with the counterpart of what saved it. If it is a dataset's cache or a download, delete "
    "it and make it again.",
    requires={"dgl": ">=0.5"},
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)


def reloaded(save):
    with tempfile.TemporaryDirectory() as folder:
        save(f"{folder}/graph.bin", [dgl.graph(([0], [1]))])
        return dgl.load_graphs(f"{folder}/graph.bin")[0][0].num_nodes()


@BUG.xfail
def test_reported(cell):
    assert_equal(reloaded(lambda path, graphs: Path(path).write_bytes(pickle.dumps(graphs))), 2)


def test_workaround(cell):
    assert_equal(reloaded(dgl.save_graphs), 2)
