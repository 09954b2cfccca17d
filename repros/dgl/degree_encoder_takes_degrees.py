"""`DegreeEncoder` fails on a graph.

Since DGL 1.1.1 it takes a batch of degrees. `SpatialEncoder` and `PathEncoder` likewise take distances.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger
from gnnrepro.harness import Graph, assert_close, needs, on_dgl

BUG = Bug(
    source="dmlc/dgl#5799",
    on_purpose=True,
    severity="low",
    symptoms=[
        Raises(
            "TypeError",
            r"clamp\(\) received an invalid combination of arguments - got \(DGLGraph",
            on={"dgl": ">=1.1.1"},
        )
    ],
    workaround="Pass the degrees, with a row for each graph: `encoder(g.in_degrees()[None])`.",
    apis=["dgl.nn.DegreeEncoder"],
    affects=["dgl.nn.DegreeEncoder", "dgl.nn.SpatialEncoder", "dgl.nn.PathEncoder"],
    triggers=[
        Trigger(
            ["dgl.nn.DegreeEncoder", "dgl.nn.SpatialEncoder", "dgl.nn.PathEncoder"],
            data="it is called on a graph",
            on_upgrade=True,
        )
    ],
    only={
        "fp32": "Not computed: it fails on the type of its argument.",
        "full": "Not computed: it fails on the type of its argument.",
    },
    confirmed={"dgl": "1.1.1 1.1.3 2.3.0"},
    clean={"dgl": "1.0.4 1.1.0"},
)


GRAPH = Graph(3, [(0, 1), (2, 1), (1, 0)])


def check(encode, cell):
    encoder = cell.place(dgl.nn.DegreeEncoder(2, 4, direction="in"))
    (table,) = encoder.parameters()
    assert_close(encode(encoder, on_dgl.structure(GRAPH, cell.device)), table[GRAPH.in_degrees], cell)


@BUG.xfail
def test_reported(cell):
    check(lambda encoder, g: encoder(g), cell)


@needs("dgl.nn.DegreeEncoder.forward(degrees)")
def test_workaround(cell):
    check(lambda encoder, g: encoder(g.in_degrees()[None])[0], cell)
