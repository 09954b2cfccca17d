"""Message passing and softmax over several relations at once, any of which may be empty."""

import dgl
import dgl.function as fn
import torch

from gnnrepro.harness.table import WIDTH, Entry, Meets, dense
from gnnrepro.harness.table.typed import RELATIONS
from properties.dgl._contents import (
    FULL_BATCH,
    at,
    is_plain,
    of_relation,
    one_destination,
    relations_in,
    typed_featured,
)

MESSAGES = {
    "copy_u": (["x"], lambda g: g.x[g.src]),
    "copy_e": (["e"], lambda g: g.e),
    "u_mul_e": (["x", "e"], lambda g: g.x[g.src] * g.e),
    "u_add_e": (["x", "e"], lambda g: g.x[g.src] + g.e),
    "u_sub_e": (["x", "e"], lambda g: g.x[g.src] - g.e),
    "u_div_e": (["x", "e"], lambda g: g.x[g.src] / g.e),
    "u_sub_v": (["x", "x"], lambda g: g.x[g.src] - g.x[g.dst]),
    "v_mul_u": (["x", "x"], lambda g: g.x[g.dst] * g.x[g.src]),
    "u_dot_v": (["x", "x"], lambda g: (g.x[g.src] * g.x[g.dst]).sum(1, keepdim=True)),
    "e_div_v": (["e", "x"], lambda g: g.e / g.x[g.dst]),
    "e_add_u": (["e", "x"], lambda g: g.e + g.x[g.src]),
}


def built_in(message):
    return getattr(fn, message)(*MESSAGES[message][0], "m")


def by_type(g, graph):
    return g.typed.join_nodes({kind: graph.dstnodes[kind].data.pop("out", None) for kind in "ab"}, WIDTH)


def lacks_a_relation(case):
    return len(relations_in(case)) < len(RELATIONS)


def splits_into_graphs(case):
    return len(case.sizes) > 1 and case.edges != FULL_BATCH.edges


def may_lack_a_relation(case):
    return lacks_a_relation(case) or splits_into_graphs(case)


EMPTY_RELATION = [
    Meets("hetero_first_relation_empty", label, *narrowed)
    for label in ("", "later")
    for narrowed in [(lacks_a_relation,), (splits_into_graphs, ["batch"])]
]


def is_safe(case):
    """Where hetero_first_relation_empty skips a maximum, its backward follows indices that were never written."""
    return case.option("reduce", "sum") == "sum" or 0 in relations_in(case)


def updated(g, reduce="sum", messages=("copy_u", "copy_e", "u_mul_e", "u_sub_e", "u_div_e")):
    graph, found = typed_featured(g), []
    for message in messages:
        graph.update_all(built_in(message), getattr(fn, reduce)("m", "out"))
        found.append(by_type(g, graph))
    return tuple(found)


def updated_right(g, reduce="sum", messages=("copy_u", "copy_e", "u_mul_e", "u_sub_e", "u_div_e")):
    return tuple(dense.into_nodes(g, MESSAGES[message][1](g), reduce) for message in messages)


update_all_relations = Entry(
    "dgl.DGLGraph.update_all",
    call=updated,
    reference=updated_right,
    options=[
        *({"reduce": reduce, "messages": ["copy_u", "copy_e"]} for reduce in ("max", "min")),
        {"reduce": "max", "messages": ["u_add_e"]},
        {"reduce": "max", "messages": ["u_mul_e"]},
    ],
    where=lambda case: not case.is_hub and case.features in ("generic", "negative") and is_safe(case),
    cases=[FULL_BATCH],
    needs={"": "dgl>=0.8"},
    meets=[
        *EMPTY_RELATION,
        Meets("segment_max_second_derivative", "relations", lambda case: case.options, ["second_derivative"]),
        *(
            Meets("hetero_max_binary_backward", label, lambda case: len(case.option("messages", ())) == 1)
            for label in ("", "add")
        ),
    ],
)

ON_EDGES = ["copy_u", "u_mul_e", "u_sub_v", "v_mul_u", "u_dot_v", "e_div_v", "e_add_u"]


def applied(g):
    graph, found = typed_featured(g), []
    for message in ON_EDGES:
        graph.apply_edges(built_in(message))
        rows = {key: graph.edges[key].data.pop("m", None) for key in RELATIONS}
        found.append(g.typed.join_edges(rows, 1 if "dot" in message else WIDTH))
    return tuple(found)


apply_edges_relations = Entry(
    "dgl.DGLGraph.apply_edges",
    call=applied,
    reference=lambda g: tuple(MESSAGES[message][1](g) for message in ON_EDGES),
    rows="edges",
    where=is_plain,
    cases=[FULL_BATCH],
    needs={"": "dgl>=0.8"},
    meets=EMPTY_RELATION,
)


def softmax_over_relations(g, norm_by="dst", by_name=False):
    logits = g.typed.split_edges(g.e)
    logits = {key[1] if by_name else key: rows for key, rows in logits.items()}
    return g.typed.join_edges(dgl.ops.edge_softmax(g.typed.dgl, logits, norm_by=norm_by), WIDTH)


edge_softmax_relations = Entry(
    "dgl.ops.edge_softmax",
    call=softmax_over_relations,
    reference=lambda g, norm_by="dst": dense.softmax(g.e, g.dst if norm_by == "dst" else g.src),
    options=[{"norm_by": "src"}, {"by_name": True}],
    rows="edges",
    where=lambda case: not case.is_hub,
    cases=[FULL_BATCH],
    needs={"": "dgl>=0.8", "by_name": "dgl>=1.1"},
    meets=[*EMPTY_RELATION, Meets("edge_softmax_second_derivative", checks=["second_derivative"])],
)


def one_relation_at_a_time(g):
    graph, relation = typed_featured(g), RELATIONS[2]
    graph.update_all(built_in("u_mul_e"), fn.mean("m", "out"), etype=relation)
    graph.apply_edges(built_in("u_sub_e"), etype="u")
    return by_type(g, graph), g.typed.join_edges({RELATIONS[3]: graph.edges["u"].data["m"]}, WIDTH)


def over(g, relation, reduce):
    edges = of_relation(g, relation)
    return dense.reduced(at(g.x[g.src] * g.e, edges), at(g.dst, edges), g.num_dst, reduce)


update_all_etype = Entry(
    ["dgl.DGLGraph.update_all", "dgl.DGLGraph.apply_edges"],
    call=one_relation_at_a_time,
    reference=lambda g: (over(g, RELATIONS[2], "mean"), (g.x[g.src] - g.e) * (g.typed.edge_type == 3)[:, None]),
    rows=["nodes", "edges"],
    local=True,
    only={"fp32": "update_all checks the other precisions."},
    where=is_plain,
    meets=[Meets("mean_no_edges_nan", when=lambda case: True)],
)

CROSS_REDUCERS = ["sum", "mean", "max", "min", "stack"]


def weighed(parts):
    """Tells the relations' order."""
    return sum((place + 1) * part for place, part in enumerate(parts))


def multi_updated(g, reduce="sum", crosses=CROSS_REDUCERS, negated=False):
    graph, found = typed_featured(g), []
    functions = built_in("u_mul_e"), getattr(fn, reduce)("m", "out"), lambda nodes: {"out": 2 * nodes.data["out"]}
    for cross in crosses:
        # A stack is in the graph's order of relations, whatever the order here.
        by_relation = dict.fromkeys(RELATIONS[::-1] if cross == "stack" else RELATIONS, functions)
        finish = (lambda nodes: {"out": -nodes.data["out"]}) if negated else None
        graph.multi_update_all(by_relation, weighed if cross == "own" else cross, finish)
        for store in (graph.dstnodes[kind].data for kind in "ab" if cross == "stack"):
            store["out"] = weighed(store["out"].unbind(1))
        found.append(by_type(g, graph))
    return tuple(found)


def multi_updated_right(g, reduce="sum", crosses=CROSS_REDUCERS, negated=False):
    def crossed(cross):
        if cross == reduce != "sum":  # A relation that does not reach a node has no say in its maximum.
            return 2 * dense.into_nodes(g, g.x[g.src] * g.e, reduce)
        by_kind = []
        for kind in "ab":
            parts = torch.stack([2 * over(g, relation, reduce) for relation in RELATIONS if relation[2] == kind])
            named = {"sum": parts.sum(0), "mean": parts.mean(0), "max": parts.max(0)[0], "min": parts.min(0)[0]}
            by_kind.append(named.get(cross, weighed(parts)))
        return torch.where(g.typed.node_type[:, None] == 0, *by_kind)

    return tuple(-crossed(cross) if negated else crossed(cross) for cross in crosses)


def is_extreme_twice(case):
    return case.option("crosses") == [case.option("reduce")]


multi_update_all = Entry(
    "dgl.DGLGraph.multi_update_all",
    call=multi_updated,
    reference=multi_updated_right,
    options=[
        {"reduce": "max", "crosses": ["max"]},
        {"reduce": "min", "crosses": ["min"]},
        {"reduce": "max", "crosses": ["sum"]},
        {"crosses": ["own"]},
        {"negated": True, "crosses": ["mean"]},
    ],
    local=True,
    only={"fp32": "update_all checks the other precisions."},
    where=is_plain,
    needs={"crosses=['own']": "dgl>=0.8"},
    meets=[
        Meets("hetero_update_all_on_block", "applied", lambda case: case.option("negated")),
        Meets("multi_update_max_then_sum", when=lambda case: case.option("crosses") == ["sum"]),
        Meets("multi_update_max_zero", when=is_extreme_twice),
        Meets("multi_update_max_zero", "empty", lambda case: is_extreme_twice(case) and may_lack_a_relation(case)),
        Meets("max_backward_without_edges", when=lambda case: case.option("reduce") and lacks_a_relation(case)),
        Meets("max_backward_without_edges", when=lambda case: case.option("reduce"), checks=["sampled"]),
        *one_destination(lambda case: case.option("reduce"), most=3),
    ],
)
