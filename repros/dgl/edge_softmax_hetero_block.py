"""`edge_softmax` over several relations can kill the process where there are more types of node than relations.

The kernel for edges reads its dtype from the list of outputs, one for each relation, at the id of a node type.
A block has each type twice. What lies beyond the list decides between a crash and an error.
"""

import math

import dgl
import torch

from gnnrepro import Bug, Crashes, Raises, Trigger
from gnnrepro.harness import HeteroGraph, assert_close, given_hetero_graphs, on_dgl, only

BUG = Bug(
    source="Found by this suite",
    unreported=True,
    related=["dmlc/dgl#4336"],
    symptoms=[
        Crashes(on={"dgl": ">=0.8"}, cells=["cpu"]),
        Raises("UnicodeDecodeError", r"can't decode byte", on={"dgl": ">=0.8"}),
        Raises("DGLError", r"\(out\[rhs_eid\[0\]\]->dtype\)|Feature data (must|can only) be", on={"dgl": ">=0.8"}),
    ],
    severity="medium",
    workaround="Take the softmax on dgl.to_homogeneous(block), with the relations' logits concatenated.",
    apis=["dgl.ops.edge_softmax"],
    triggers=[
        Trigger(
            ["dgl.ops.edge_softmax", "dgl.nn.functional.edge_softmax"],
            data="the graph has several relations, and is a block or has more types of node",
        )
    ],
    only={"sampled": "The sampler: it takes a block, which has each type twice."},
    requires={"dgl": ">=0.8"},
    confirmed={"dgl": "0.9.0 1.0.4 1.1.3 2.3.0"},
)

REPORTED = HeteroGraph({"a": 2, "b": 2}, dict.fromkeys([("a", "s", "b"), ("b", "t", "b")], ((0, 0), (1, 0))))


@BUG.xfail
@only(fp32="Not computed: it dies on looking up the dtype, before it reads a logit.")
def test_reported(cell):
    ends = cell.ids([0, 1]), cell.ids([0, 0])
    # So many types take the read far beyond the list, where no other tensor happens to lie.
    unused = {f"c{place}": 1 for place in range(2000)}
    block = dgl.create_block(dict.fromkeys(REPORTED.edges, ends), {"a": 2, "b": 2, **unused}, {"b": 1})
    weights = dgl.ops.edge_softmax(block, {key: cell.tensor([[0], [0]]) for key in REPORTED.edges})
    assert_close(weights, dict.fromkeys(REPORTED.edges, ([0.25], [0.25])), cell)


@given_hetero_graphs(REPORTED, where=lambda graph: any(graph.edges.values()))
def test_workaround(cell, graph):
    for block in (block for block in on_dgl.blocks(graph, cell) if block.num_edges()):
        logits = torch.cat([block.edges[key].data["w"] for key in block.canonical_etypes])
        weights = dgl.ops.edge_softmax(dgl.to_homogeneous(dgl.block_to_graph(block)), logits)
        ends = [(key[2], v) for key in block.canonical_etypes for _, v in on_dgl.edge_list(block, etype=key)]
        terms = list(zip(ends, map(math.exp, logits.tolist())))
        assert_close(weights, [term / sum(t for other, t in terms if other == end) for end, term in terms], cell)
