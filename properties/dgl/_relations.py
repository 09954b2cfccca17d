"""Built-in messages on a graph with several relations, and the cases in which one of those is empty."""

import dgl.function as fn

from gnnrepro.harness.table import WIDTH
from gnnrepro.harness.table.typed import RELATIONS
from properties.dgl._contents import (
    FULL_BATCH,
    relations_in,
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
