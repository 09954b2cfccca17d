"""On a graph or block without edges, `update_all` writes nothing, so a layer fails or returns its input.

Message passing is skipped there, though a node without messages gets 0 on any other graph. The output field is then
missing, or keeps what it held.
"""

import dgl.function as fn

from gnnrepro import Bug, Raises, WrongValue
from gnnrepro.harness import Graph, assert_close, on_dgl

BUG = Bug(
    source="dmlc/dgl#2386",
    related=["dmlc/dgl#1504", "dmlc/dgl#1754"],
    symptoms=[
        # The fields that DGL's layers read back, and those of this suite.
        Raises("KeyError", r"'(ft|h|hv_new|neigh|mean|out|s)'", on={"dgl": ">=0.4,<0.6"}),
        WrongValue(on={"dgl": ">=0.4,<0.6"}, label="stale"),
    ],
    workaround="Fill the output field with zeros first, and give it another name than the input.",
    apis=["dgl.DGLGraph.update_all"],
    affects=[
        "dgl",
        "dgl.DGLGraph.apply_edges",
        "dgl.DGLGraph.multi_update_all",
        "dgl.DGLGraph.prop_edges",
        "dgl.DGLGraph.prop_nodes",
        "dgl.DGLGraph.update_all",
        "dgl.broadcast_edges",
        "dgl.function",
        "dgl.max_edges",
        "dgl.mean_edges",
        "dgl.nn.pytorch.AGNNConv",
        "dgl.nn.pytorch.APPNPConv",
        "dgl.nn.pytorch.AtomicConv",
        "dgl.nn.pytorch.CFConv",
        "dgl.nn.pytorch.ChebConv",
        "dgl.nn.pytorch.DotGatConv",
        "dgl.nn.pytorch.EGATConv",
        "dgl.nn.pytorch.EGNNConv",
        "dgl.nn.pytorch.EdgeConv",
        "dgl.nn.pytorch.EdgeGATConv",
        "dgl.nn.pytorch.EdgeWeightNorm",
        "dgl.nn.pytorch.GATConv",
        "dgl.nn.pytorch.GATv2Conv",
        "dgl.nn.pytorch.GCN2Conv",
        "dgl.nn.pytorch.GINConv",
        "dgl.nn.pytorch.GINEConv",
        "dgl.nn.pytorch.GMMConv",
        "dgl.nn.pytorch.GatedGCNConv",
        "dgl.nn.pytorch.GraphConv",
        "dgl.nn.pytorch.LabelPropagation",
        "dgl.nn.pytorch.NNConv",
        "dgl.nn.pytorch.SAGEConv",
        "dgl.nn.pytorch.SGConv",
        "dgl.nn.pytorch.TAGConv",
        "dgl.readout_edges",
        "dgl.readout_nodes",
        "dgl.softmax_edges",
        "dgl.sum_edges",
    ],
    fix="dmlc/dgl#2387",
    only={"fp32": "Nothing is computed.", "full": "A block takes the same steps."},
    confirmed={"dgl": "0.4 0.4.1 0.4.3.post2 0.5.0 0.5.1 0.5.2 0.5.3"},
    clean={"dgl": "0.6.0 0.6.1 0.9.0 0.9.1 1.0.1 1.1.0 2.0.0 2.3.0"},
)


def summed(g, field):
    g.update_all(fn.copy_u("x", "m"), fn.sum("m", field))
    return g.ndata[field]


@BUG.xfail
def test_reported(cell):
    assert_close(summed(on_dgl.whole(Graph(2, [], x=[[1], [2]]), cell), "out"), [[0], [0]], cell)


@BUG.xfail("stale")
def test_into_the_input_field(cell):
    assert_close(summed(on_dgl.whole(Graph(2, [], x=[[1], [2]]), cell), "x"), [[0], [0]], cell)


def test_workaround(cell):
    for edges, right in [([], [[0], [0]]), ([(1, 0)], [[2], [0]])]:
        g = on_dgl.whole(Graph(2, edges, x=[[1], [2]]), cell)
        g.ndata["out"] = cell.tensor([[0], [0]])
        assert_close(summed(g, "out"), right, cell)
