"""`edge_softmax` fails whenever it is given `eids`.

The ids are converted with the name of the graph's id type, which torch does not take for a type.
"""

import dgl

from gnnrepro import Bug, Raises
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="dmlc/dgl#2160",
    symptoms=[Raises("ValueError", r"invalid type: 'int(32|64)'", on={"dgl": ">=0.5,<0.5.2"})],
    workaround="Take the softmax on a graph of those edges alone.",
    apis=["dgl.ops.edge_softmax"],
    fix="dmlc/dgl#2160",
    only={"fp32": "It fails before it computes.", "full": "A block takes the same steps."},
    confirmed={"dgl": "0.5.0 0.5.1"},
    clean={"dgl": "0.5.2 0.5.3 0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)

GRAPH, CHOSEN = Graph(3, [(0, 2), (1, 2), (2, 2)]), [0, 2]


@BUG.xfail
def test_reported(cell):
    g = on_dgl.structure(GRAPH, cell.device)
    assert_close(dgl.ops.edge_softmax(g, cell.tensor([[1], [1]]), eids=cell.ids(CHOSEN)), [[0.5], [0.5]], cell)


def test_workaround(cell):
    g = on_dgl.structure(GRAPH, cell.device)
    part = dgl.graph(g.find_edges(cell.ids(CHOSEN)), num_nodes=g.num_nodes())
    assert_close(dgl.ops.edge_softmax(part, cell.tensor([[1], [1]])), [[0.5], [0.5]], cell)
