"""A graph that was pickled before DGL 1.0 does not load.

The pickle names the class `dgl.heterograph.DGLHeteroGraph`, which has been renamed `DGLGraph`.
"""

import pickle
from pathlib import Path

import dgl

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import assert_equal, on_dgl

BUG = Bug(
    source="dmlc/dgl#6062",
    symptoms=[Raises("AttributeError", r"attribute 'DGLHeteroGraph'", on={"dgl": ">=1.0"})],
    workaround="Load it with an Unpickler whose find_class maps DGLHeteroGraph to dgl.DGLGraph.",
    severity="low",
    apis=["dgl.DGLGraph"],
    triggers=[
        Trigger(
            "torch.load",
            data="the file holds a graph that DGL 0.9 or older pickled",
            beside=["dgl.DGLGraph.ndata", "dgl.graph", "dgl.heterograph", "dgl.batch"],
        ),
        Trigger("dgl.DGLGraph.ndata", data="the graph comes from a pickle that DGL 0.9 or older wrote"),
    ],
    only={
        "cpu": "One device: the file holds a CPU graph.",
        "fp32": "Not computed: it fails on the name of the class, before a feature is read.",
        "full": "Whole graph: its input is a file that DGL 0.9 wrote.",
    },
    requires={"dgl": ">=0.9"},
    confirmed={"dgl": "1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
    clean={"dgl": "0.9.0 0.9.1"},
)

# On DGL 0.9.0: g = dgl.graph(([0, 1], [1, 2])); g.ndata["x"] = torch.tensor([1.0, 2.0, 3.0]); pickle.dumps(g, 4)
PICKLE = Path(__file__).parents[2] / "fixtures" / "graph_dgl0.9.0.pickle"


class Renaming(pickle.Unpickler):
    def find_class(self, module, name):
        return dgl.DGLGraph if name == "DGLHeteroGraph" else super().find_class(module, name)


def load(unpickler):
    with PICKLE.open("rb") as file:
        g = unpickler(file).load()
    return on_dgl.edge_list(g), g.ndata["x"]


@BUG.xfail
def test_reported(cell):
    assert_equal(load(pickle.Unpickler), ([(0, 1), (1, 2)], [1, 2, 3]))


def test_workaround(cell):
    assert_equal(load(Renaming), ([(0, 1), (1, 2)], [1, 2, 3]))
