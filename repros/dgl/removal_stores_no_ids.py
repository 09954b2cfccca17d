"""After `remove_nodes` or `remove_edges`, the graph has no `dgl.NID` or `dgl.EID` with the old ids.

Since DGL 0.6 they are stored only on request.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, on_dgl

BUG = Bug(
    source="dmlc/dgl#2465",
    on_purpose=True,
    severity="low",
    symptoms=[Raises("KeyError", r"^'_ID'$", through=["remove_nodes", "remove_edges"], on={"dgl": ">=0.6"})],
    workaround="Pass `store_ids=True`. A feature of your own that holds the ids works on every release.",
    apis=["dgl.remove_nodes"],
    requires={"dgl": ">=0.5"},
    affects=["dgl.remove_nodes", "dgl.remove_edges", "dgl.DGLGraph.remove_nodes", "dgl.DGLGraph.remove_edges"],
    triggers=[
        Trigger(
            ["dgl.remove_nodes", "dgl.remove_edges", "dgl.DGLGraph.remove_nodes", "dgl.DGLGraph.remove_edges"],
            "not given(store_ids)",
            data="`dgl.NID` or `dgl.EID` is read afterwards",
            on_upgrade=True,
        )
    ],
    only={
        "fp32": "No floats: it is about ids.",
        "full": "Whole graph: a loader's subgraph has ids of its own under that name.",
    },
    confirmed={"dgl": "0.6.0 0.9.0 0.9.1 1.0.4 1.1.3 2.3.0"},
    clean={"dgl": "0.5.3"},
)


GRAPH = Graph(3, [(0, 1), (1, 2)])


@BUG.xfail
def test_reported(cell):
    g = on_dgl.structure(GRAPH, cell.device)
    assert_equal(dgl.remove_nodes(g, cell.ids([1])).ndata[dgl.NID], [0, 2])


def test_workaround(cell):
    """The call stays: the ids travel as a feature."""
    g = on_dgl.structure(GRAPH, cell.device)
    g.ndata["old"] = g.nodes()
    assert_equal(dgl.remove_nodes(g, cell.ids([1])).ndata["old"], [0, 2])
