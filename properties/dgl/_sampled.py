"""Reading what a DGL sampler returns, in the ids of the graph that it sampled. Every graph here has types."""

import dgl
import torch
from hypothesis import strategies as st

from gnnrepro.harness import HeteroGraph, assert_equal, given_inputs, named_graph, on_dgl, strategies, threads

ONLY = ("_N", "_E", "_N")  # DGL's names for the only types.
WHEEL, TYPED = named_graph("a wheel"), named_graph("a wheel with types")


def given_any_graphs(where=bool):
    """Graphs with one type and with several."""
    pinned = WHEEL, TYPED, *strategies.CORNER_GRAPHS[:2], *strategies.CORNER_HETERO_GRAPHS[:2]
    drawn = st.one_of(strategies.graphs(), strategies.hetero_graphs()).map(with_types)
    return given_inputs(drawn.filter(where), *filter(where, map(with_types, pinned)))


def with_types(graph):
    if isinstance(graph, HeteroGraph):
        return graph
    return HeteroGraph({"_N": graph.num_nodes}, {ONLY: graph.edges}, {"_N": graph.x}, {ONLY: graph.w})


def has_edges(graph):
    return any(graph.edges.values())


def built(graph, idtype=torch.int64):
    """With the features `x` and `w`, and `p`, a weight that may be 0."""
    g = on_dgl.structure(graph, idtype=idtype)
    for kind, rows in graph.x.items():
        g.nodes[kind].data["x"] = torch.tensor(rows, dtype=torch.float32)
    for key, weights in graph.w.items():
        g.edges[key].data["w"] = torch.tensor(weights, dtype=torch.float32)
        g.edges[key].data["p"] = g.edges[key].data["w"].abs()
    return g


def given(by_type, g):
    """Ids as a user gives them: without a dict where there is one type."""
    tensors = {key: torch.tensor(list(ids), dtype=g.idtype) for key, ids in by_type.items()}
    return tensors if len(g.etypes) > 1 else next(iter(tensors.values()))


def all_nodes(graph):
    return {kind: list(range(count))[::-1] for kind, count in graph.num_nodes.items()}


def listed(ids):
    """By node type, leaving out the types that have none."""
    return {kind: own.tolist() for kind, own in (ids if hasattr(ids, "keys") else {"_N": ids}).items() if len(own)}


def nodes_in(side, graph):
    return {kind: side[kind].data[dgl.NID].tolist() for kind in graph.num_nodes if len(side[kind].data[dgl.NID])}


def edges_in(part, graph):
    """The ids of its edges by relation, once its ends and features are shown to be those of these edges."""
    for side in (part.srcnodes, part.dstnodes):
        for kind, nodes in nodes_in(side, graph).items():
            assert_equal(len(set(nodes)), len(nodes), "the number of distinct nodes")
            assert_equal(side[kind].data["x"], [graph.x[kind][node] for node in nodes], "the nodes' features")
    found = {}
    for key in graph.edges:
        found[key] = ids = part.edges[key].data[dgl.EID].tolist() if part.num_edges(key) else []
        sources, destinations = part.srcnodes[key[0]].data[dgl.NID], part.dstnodes[key[2]].data[dgl.NID]
        ends = [(int(sources[u]), int(destinations[v])) for u, v in on_dgl.edge_list(part, etype=key)]
        assert_equal(ends, [graph.edges[key][edge] for edge in ids], "the edges' ends")
        assert_equal(part.edges[key].data["w"] if ids else [], [graph.w[key][edge] for edge in ids], "their features")
    return {key: sorted(ids) for key, ids in found.items()}


def edges_into(nodes, graph):
    return {key: [e for e, v in enumerate(graph.dst[key]) if v in nodes.get(key[2], ())] for key in graph.edges}


def edges_between(nodes, graph):
    into = edges_into(nodes, graph)
    return {key: [e for e in into[key] if graph.src[key][e] in nodes.get(key[0], ())] for key in graph.edges}


def with_sources(nodes, edges, graph):
    found = {kind: set(own) for kind, own in nodes.items()}
    for key, ids in edges.items():
        found.setdefault(key[0], set()).update(graph.src[key][edge] for edge in ids)
    return as_sorted(found)


def as_sorted(by_type):
    return {key: sorted(ids) for key, ids in by_type.items() if ids}


def hops_in(blocks, seeds, graph):
    """Each block's destinations and edges, once the blocks are shown to lead to the seeds, each into the next."""
    found = []
    for block in reversed(blocks):
        sources, edges = nodes_in(block.srcnodes, graph), edges_in(block, graph)
        assert_equal(nodes_in(block.dstnodes, graph), seeds, "the destinations")
        assert_equal({kind: sources[kind][: len(own)] for kind, own in seeds.items()}, seeds, "the first sources")
        assert_equal(as_sorted(sources), with_sources(seeds, edges, graph), "the sources")
        found.insert(0, (seeds, edges))
        seeds = sources
    return found


def batches(g, seeds, sampler, thread_counts=(1, 2), **options):
    """An epoch for each count: from DGL 2.0, the sampler's code path depends on it."""
    found = []
    for count in thread_counts:
        with threads(count):
            found += list(dgl.dataloading.DataLoader(g, given(seeds, g), sampler, **{"batch_size": 4, **options}))
    return found
