"""`PNAConv`, `DGNConv`, `AtomicConv` and `GatedGraphConv` fail on a graph without edges, such as a lone atom.

No reducer of their own is then called, so its field is missing. `GatedGraphConv` takes the minimum of no edge types.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, given_graphs, needs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["dmlc/dgl#1504"],
    symptoms=[
        Raises("KeyError", r"h_neigh", on={"dgl": ">=0.6"}),
        Raises(
            "RuntimeError",
            r"cannot reshape tensor of 0 elements",
            on={"dgl": ">=0.6"},
            label="atomic",
            through=["atomicconv"],
        ),
        Raises("RuntimeError", r"min\(\): Expected reduction dim", on={"dgl": ">=0.5"}, label="gated"),
        Raises(
            "RuntimeError",
            r"operation does not have an identity",
            on={"dgl": ">=0.5", "torch": "<1.9"},
            label="gated",
            through=["gatedgraphconv"],
        ),
    ],
    severity="low",
    workaround="Batch the graph with one that has an edge, and drop that one's rows.",
    apis=["dgl.nn.GatedGraphConv"],
    affects=[
        "dgl.nn.GatedGraphConv",
        "dgl.nn.pytorch.AtomicConv",
        "dgl.nn.pytorch.DGNConv",
        "dgl.nn.pytorch.GatedGraphConv",
        "dgl.nn.pytorch.PNAConv",
    ],
    triggers=[
        Trigger(["dgl.nn.PNAConv", "dgl.nn.DGNConv"], data="the graph has no edges"),
        Trigger("dgl.nn.AtomicConv", data="the graph has no edges", label="atomic"),
        Trigger("dgl.nn.GatedGraphConv", data="the graph has no edges", label="gated"),
    ],
    requires={"dgl": ">=0.6"},  # DGL 0.5 skips message passing where there is no edge.
    confirmed={"dgl": "0.6.0 0.9.0 0.9.1 1.0.0 1.0.1 1.0.4 1.1.0 1.1.1 1.1.2 1.1.3 2.0.0 2.1.0 2.3.0"},
)

ATOMS = Graph(2, [])


def pna(cell, g):
    return cell.place(dgl.nn.PNAConv(2, 2, ["sum"], ["identity"], delta=1))(g, g.ndata["x"])


def atomic(cell, g):
    conv = dgl.nn.AtomicConv(*[cell.tensor([1, 2]) for _ in range(3)])
    return conv(g, g.ndata["x"][:, :1], g.edata["w"][:, None])


def gated(cell, g):
    return cell.place(dgl.nn.GatedGraphConv(2, 2, n_steps=1, n_etypes=2))(
        g, g.ndata["x"], cell.ids([0] * g.num_edges())
    )


def check(cell, layer, graph, *others):
    g = dgl.batch([on_dgl.loaded(each, cell)[0] for each in (graph, *others)])
    assert_equal(layer(cell, g)[: graph.num_nodes].shape, [graph.num_nodes, 2], "the shape")


@BUG.xfail
@needs("dgl.nn.PNAConv")
def test_reported(cell):
    check(cell, pna, ATOMS)


@BUG.xfail(when=lambda graph: not graph.edges)
@needs("dgl.nn.PNAConv")
@given_graphs(ATOMS, where=lambda graph: graph.num_nodes > 1)  # Its batch norm needs two.
def test_any_graph(cell, graph):
    check(cell, pna, graph)


@BUG.xfail("atomic")
def test_atomic(cell):
    check(cell, atomic, ATOMS)


@BUG.xfail("gated")
def test_gated(cell):
    check(cell, gated, ATOMS)


@needs("dgl.nn.PNAConv")
def test_workaround(cell):
    for layer in (pna, atomic, gated):
        check(cell, layer, ATOMS, Graph(2, [(0, 1)]))
