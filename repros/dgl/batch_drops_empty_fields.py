"""`dgl.batch` drops the edge fields if none of its graphs has an edge, so the model fails on such a batch.

It takes the fields from the graphs that have edges. The same goes for each relation and each type of node.
"""

import dgl
import torch

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_equal, on_dgl

BUG = Bug(
    source="dmlc/dgl#2527",
    symptoms=[Raises("KeyError", r"'[ewx]'", on={"dgl": ">=0.5,<0.6"})],
    workaround="Concatenate the field yourself, and set it on the batch.",
    apis=["dgl.batch"],
    affects=["dgl.batch", "dgl.unbatch"],
    fix="dmlc/dgl#2527",
    requires={"dgl": ">=0.5"},  # Before, a graph without edges could hold no edge field.
    only={"fp32": "Nothing is computed.", "full": "It takes whole graphs."},
    confirmed={"dgl": "0.5.0 0.5.1 0.5.2 0.5.3"},
    clean={"dgl": "0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)


def atoms(cell):
    return [on_dgl.whole(Graph(1, []), cell) for _ in range(2)]


@BUG.xfail
def test_reported(cell):
    assert_equal(dgl.batch(atoms(cell)).edata["w"], [], "the weights")


def test_workaround(cell):
    graphs = atoms(cell)
    batch = dgl.batch(graphs)
    batch.edata["w"] = torch.cat([g.edata["w"] for g in graphs])
    assert_equal(batch.edata["w"], [], "the weights")
