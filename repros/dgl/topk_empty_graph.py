"""In a batch where a graph has no edges, `topk_edges` gives graphs each other's values, or fails if that one is last.

The padding is laid out by adding a jump at each graph's first row. An empty graph shares that row with the next, so one
jump is lost. `topk_nodes` does the same for a type of node that a graph lacks.
"""

import dgl

from gnnrepro import Bug, Raises, Trigger, WrongValue
from gnnrepro.harness import Graph, assert_close, given_graphs, on_dgl

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    symptoms=[
        WrongValue(on={"dgl": ">=0.6"}),
        Raises(
            "IndexError",
            r"index (\d+ )?is out of bounds for dimension",
            on={"dgl": ">=0.6"},
            cells=["cpu"],
            label="last",
        ),
        Raises("RuntimeError", r"device-side assert triggered", on={"dgl": ">=0.6"}, cells=["cuda"], label="last"),
    ],
    workaround="Leave the graphs without edges out of the batch.",
    severity="medium",
    apis=["dgl.topk_edges"],
    affects=["dgl.topk_edges", "dgl.readout_edges", "dgl.readout_nodes", "dgl.topk_nodes"],
    triggers=[
        Trigger("dgl.topk_edges", data="a graph in the batch has no edges"),
        Trigger("dgl.topk_nodes", "ntype != None", data="a graph in the batch has no node of that type"),
    ],
    confirmed={"dgl": "0.6.0 0.9.0 1.0.4 1.1.3 2.3.0"},
)

ONE, NONE, TWO = Graph(2, [(0, 1)], w=[1]), Graph(1, []), Graph(2, [(0, 1), (1, 0)], w=[2, 3])


def check(graphs, cell):
    batch = dgl.batch([on_dgl.loaded(graph, cell)[0] for graph in graphs])
    batch.edata["w"] = batch.edata["w"][:, None]
    assert_close(dgl.topk_edges(batch, "w", 1)[0].flatten(), [max(graph.w, default=0) for graph in graphs], cell)


@BUG.xfail
def test_reported(cell):
    check([ONE, NONE, TWO], cell)


@BUG.xfail(when=lambda graph: not graph.edges)
@given_graphs()
def test_any_graph(cell, graph):
    check([ONE, graph, TWO], cell)


@BUG.xfail("last")
def test_last_graph_empty(cell):
    check([ONE, NONE], cell)


@given_graphs()
def test_workaround(cell, graph):
    check([member for member in (ONE, graph, TWO) if member.edges], cell)
