"""`dgl.add_self_loop(g, "follows")` fails on a graph with several relations, as if none had been named.

DGL 0.9.1 put `edge_feat_names` and `fill_data` before `etype`.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import HeteroGraph, assert_equal, on_dgl

BUG = Bug(
    source="dmlc/dgl#4261",
    on_purpose=True,
    severity="low",
    symptoms=[
        Raises(
            "DGLError",
            r"Edge type name must be specified if there are more than one edge types",
            through=["add_self_loop"],
            on={"dgl": ">=0.9.1"},
        )
    ],
    workaround="Pass `etype` by keyword.",
    apis=["dgl.add_self_loop"],
    requires={"dgl": ">=0.5"},
    affects=["dgl.add_self_loop", "dgl.DGLGraph.add_self_loop"],
    triggers=[
        Trigger(
            ["dgl.add_self_loop", "dgl.DGLGraph.add_self_loop"],
            "given(arg2) and not given(arg3)",
            data="that argument names a relation",
            on_upgrade=True,
        )
    ],
    only={
        "fp32": "Not computed: the argument goes to another parameter.",
        "full": "Not computed: the argument goes to another parameter.",
    },
    confirmed={"dgl": "0.9.1 1.0.4 1.1.3 2.3.0"},
    clean={"dgl": "0.5.3 0.6.0 0.9.0"},
)


GRAPH = HeteroGraph({"user": 2}, {("user", "follows", "user"): [(0, 1)], ("user", "blocks", "user"): [(1, 0)]})


@BUG.xfail
def test_reported(cell):
    assert_equal(dgl.add_self_loop(on_dgl.structure(GRAPH, cell.device), "follows").num_edges("follows"), 3)


def test_workaround(cell):
    assert_equal(dgl.add_self_loop(on_dgl.structure(GRAPH, cell.device), etype="follows").num_edges("follows"), 3)
