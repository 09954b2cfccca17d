"""`dgl.edge_subgraph(g, edges, True)` fails: the flag that keeps all nodes cannot be passed by position.

DGL 0.7 replaced `preserve_nodes` with its opposite, `relabel_nodes`, which it takes by keyword alone.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_equal, needs, on_dgl

BUG = Bug(
    source="dmlc/dgl#2929",
    on_purpose=True,
    severity="low",
    symptoms=[
        Raises("TypeError", r"edge_subgraph\(\) takes 2 positional arguments but 3 were given", on={"dgl": ">=0.7"})
    ],
    workaround="Pass `relabel_nodes=False` in place of True, and nothing in place of False.",
    apis=["dgl.edge_subgraph"],
    requires={"dgl": ">=0.5"},
    affects=["dgl.edge_subgraph", "dgl.DGLGraph.edge_subgraph"],
    triggers=[Trigger(["dgl.edge_subgraph", "dgl.DGLGraph.edge_subgraph"], "given(arg3)")],
    only={
        "fp32": "Not computed: the signature refuses the call.",
        "full": "Not computed: the signature refuses the call.",
    },
    confirmed={"dgl": "0.8.0.post1 0.9.0 0.9.1 1.0.4 1.1.0 1.1.3 2.3.0"},
    clean={"dgl": "0.5.3 0.6.0"},
)


GRAPH = Graph(3, [(0, 1), (1, 2)])


@BUG.xfail
def test_reported(cell):
    kept = dgl.edge_subgraph(on_dgl.structure(GRAPH, cell.device), cell.ids([1]), True)
    assert_equal(on_dgl.edge_list(kept), [(1, 2)])


@needs("dgl.edge_subgraph(relabel_nodes)")
def test_workaround(cell):
    kept = dgl.edge_subgraph(on_dgl.structure(GRAPH, cell.device), cell.ids([1]), relabel_nodes=False)
    assert_equal(on_dgl.edge_list(kept), [(1, 2)])
