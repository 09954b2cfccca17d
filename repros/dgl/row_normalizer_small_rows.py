"""`RowFeatNormalizer` leaves a row as it is if its sum is below 1, though its formula divides every row by its sum.

To avoid dividing by 0, it clamps the sums at 1.
"""

import dgl
import torch

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.8.2"})],
    workaround="Use torch.nn.functional.normalize(x, p=1), in float16 with eps=1e-4.",
    severity="medium",
    apis=["dgl.transforms.RowFeatNormalizer"],
    triggers=[Trigger("dgl.transforms.RowFeatNormalizer", data="a row's sum is between 0 and 1")],
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)

REPORTED = Graph(2, [(0, 1)], x=[[0.125, 0.375], [0.0625, 0.1875]])


def normalised(g):
    return dgl.transforms.RowFeatNormalizer(node_feat_names=["x"])(g).ndata["x"]


def check(normalise, graph, cell):
    g, graph = on_dgl.loaded(graph, cell)
    g.ndata["x"] = g.ndata["x"].abs() / 4
    assert_close(normalise(g), [[abs(x) / (sum(map(abs, row)) or 1) for x in row] for row in graph.x], cell)


@BUG.xfail
def test_reported(cell):
    g, _ = on_dgl.loaded(REPORTED, cell)
    assert_close(normalised(g)[:1], [[0.25, 0.75]], cell)


@BUG.xfail(when=lambda graph: any(0 < sum(map(abs, row)) < 4 for row in graph.x))
@given_graphs(REPORTED)
def test_any_graph(cell, graph):
    check(normalised, graph, cell)


@given_graphs(REPORTED, Graph(2, [], x=[[0, 0], [1, 3]]))
def test_workaround(cell, graph):
    check(lambda g: torch.nn.functional.normalize(g.ndata["x"], p=1, eps=1e-4), graph, cell)
