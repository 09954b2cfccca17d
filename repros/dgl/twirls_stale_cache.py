"""`TWIRLSConv` with `num_mlp_before=0` gives the output of its first call for every later graph and input.

It then caches the propagation, which no option asks for and its documentation does not mention.
"""

import dgl

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, meets, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[WrongValue(on={"dgl": ">=0.7"})],
    workaround="Set conv.cacheable = False.",
    severity="medium",
    apis=["dgl.nn.TWIRLSConv"],
    triggers=[
        Trigger(
            "dgl.nn.TWIRLSConv",
            "num_mlp_before == 0 and attention == False and inp_dropout <= 0",
            data="it is called on more than one graph or input",
        )
    ],
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)


def without_weights():
    return dgl.nn.TWIRLSConv(1, 1, 1, prop_step=1, num_mlp_before=0, num_mlp_after=0)


def check_second_call(conv, graph, cell):
    g, _ = on_dgl.loaded(graph, cell)
    first, second = g.ndata["x"].split(1, dim=1)
    conv(g, first)
    assert_close(conv(g, second), without_weights()(g, second), cell)


@BUG.xfail
@meets("appnp_float32_ones")
def test_reported(cell):
    """On a node without edges, one step gives (x + x + x) / 2."""
    conv, (g, _) = without_weights(), on_dgl.loaded(Graph(2, [(1, 1)]), cell)
    assert_close([conv(g, cell.tensor([[x], [x]]))[g.in_degrees() == 0] for x in (2, 4)], [[[3]], [[6]]], cell)


@BUG.xfail(when=lambda graph: any(a != b for a, b in graph.x))
@given_graphs()
@meets("appnp_float32_ones")
def test_any_graph(cell, graph):
    check_second_call(without_weights(), graph, cell)


@given_graphs()
@meets("appnp_float32_ones")
def test_workaround(cell, graph):
    """The call stays: the layer's cache is turned off."""
    conv = without_weights()
    conv.cacheable = False
    check_second_call(conv, graph, cell)
