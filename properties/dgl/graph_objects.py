"""Building DGL graphs and blocks, their stores of features, slices by type, and traversals."""

import dgl
import torch

from gnnrepro.harness.table import Entry, Meets, dense
from gnnrepro.harness.table.typed import RELATIONS
from properties.dgl._contents import (
    CONSTANT,
    STRUCTURAL,
    STRUCTURAL_WITH_EDGES,
    at,
    featured,
    ids,
    is_plain,
    matrix,
    of_type,
    pairs,
    relation_matrix,
    relations_in,
    some,
    typed_featured,
)


def constructed(g):
    """Without counts, a side has as many nodes as its largest id asks for."""
    ends = g.src, g.dst
    block, graph, sides = dgl.create_block(ends), dgl.graph(ends), dgl.heterograph({("u", "e", "v"): ends})
    sized = dgl.create_block(ends, g.num_nodes, g.num_dst + 1)
    sized.srcdata["x"], sized.edata["e"] = g.x, g.e
    plain = dgl.block_to_graph(sized)
    counts = [[item.num_src_nodes(), item.num_dst_nodes()] for item in (block, sides, graph, sized)]
    return counts, torch.stack(block.edges(), 1), matrix(plain, plain.edata["e"]), plain.srcdata["x"]


def constructed_right(g):
    sides, weights = [int(g.src.max()) + 1, int(g.dst.max()) + 1], dense.adjacency(g, g.e)
    counts = [sides, sides, 2 * [max(sides)], [g.num_nodes, g.num_dst + 1]]
    return counts, pairs(g.edges), torch.cat([weights, 0 * weights[:1]]), g.x


create_block = Entry(
    ["dgl.create_block", "dgl.block_to_graph", "dgl.graph", "dgl.heterograph"],
    call=constructed,
    reference=constructed_right,
    only={"fp32": "Features are only copied."},
    **STRUCTURAL_WITH_EDGES,
)


def stored(g):
    """Rows are written by id, a scope is left, and a subgraph of a subgraph looks its rows up late."""
    graph, nodes = featured(g), some(g.num_nodes)
    with graph.local_scope():
        graph.ndata["x"], graph.ndata["new"] = 2 * g.x, g.x
        inside = graph.ndata["x"]
    copy = graph.clone()
    copy.nodes[ids(graph, nodes)].data["x"] = -at(g.x, nodes)
    nested = graph.subgraph(ids(graph, nodes)).subgraph(ids(graph, some(len(nodes))))
    rows = graph.nodes[ids(graph, nodes)].data["x"]
    return inside, graph.ndata["x"], len(graph.ndata), copy.ndata["x"], nested.ndata["x"], rows


def stored_right(g):
    nodes, signs = some(g.num_nodes), torch.tensor([1 if node % 3 == 1 else -1 for node in range(g.num_nodes)])
    return 2 * g.x, g.x, 1, g.x * signs[:, None], at(at(g.x, nodes), some(len(nodes))), at(g.x, nodes)


ndata = Entry(
    ["dgl.DGLGraph.ndata", "dgl.DGLGraph.local_scope", "dgl.DGLGraph.clone"],
    call=stored,
    reference=stored_right,
    only={"fp32": "Features are only copied."},
    **STRUCTURAL,
)


def by_type(g):
    graph, (_, _, key, _, _) = typed_featured(g), RELATIONS
    joined, twice = graph["a", :, "b"], dgl.merge([graph, graph])
    simple = dgl.to_simple(twice.cpu(), return_counts="copies")
    block = dgl.to_block(graph, {kind: graph.nodes(kind).flip(0) for kind in "ab"})
    found = matrix(joined, joined.edata["e"]), matrix(simple, simple.edges[key].data["copies"], key)
    found += matrix(block, block.edges[key].data["e"], key), block.dstnodes["b"].data["x"]
    return (*found, *(side["x"] for part in (joined, graph[key]) for side in (part.srcdata, part.dstdata)))


def by_type_right(g):
    s, t = (relation_matrix(g, key, g.e) for key in RELATIONS[1:3])
    a, b = (at(g.x, of_type(g, kind)) for kind in "ab")
    return s + t, 2 * relation_matrix(g, RELATIONS[2]), t.flip(0, 1), b.flip(0), a, b, a, b


slices_by_type = Entry(
    ["dgl.merge", "dgl.to_simple", "dgl.to_block"],
    call=by_type,
    reference=by_type_right,
    only={"fp32": "Features are only copied."},
    meets=[Meets("relation_slice_edge_order", checks=["csr", "csc"])],
    **{**STRUCTURAL, "where": lambda case: is_plain(case) and 2 in relations_in(case)},  # "t" has edges.
)


def levels(count, frontiers):
    found = [-1] * count
    for level, nodes in enumerate(frontiers):
        for node in nodes.tolist():
            found[node] = level
    return found


def traversed(g):
    """The order of a topological sort is taken on the edges that lead to a larger id, which form no cycle."""
    graph = g.dgl
    rising = dgl.remove_edges(graph, ids(graph, [edge for edge, (u, v) in enumerate(g.edges) if u >= v]))
    found = [dgl.bfs_nodes_generator(graph, 0, reverse) for reverse in (False, True)]
    return [levels(g.num_nodes, frontiers) for frontiers in (*found, dgl.topological_nodes_generator(rising))]


def traversed_right(g):
    counts, lengths = dense.adjacency(g), range(g.num_nodes)

    def reached(steps, starts, choose):
        arrivals = [steps.matrix_power(length) @ starts > 0 for length in lengths]
        return [choose([length for length in lengths if arrivals[length][node]] or [-1]) for node in lengths]

    first = torch.eye(g.num_nodes)[0]
    return [reached(counts, first, min), reached(counts.t(), first, min), reached(counts.tril(-1), 0 * first + 1, max)]


traversals = Entry(
    ["dgl.bfs_nodes_generator", "dgl.topological_nodes_generator"],
    call=traversed,
    reference=traversed_right,
    only={"cpu": "They run on a CPU.", "fp32": "No feature is computed."},
    **CONSTANT,
)


def sorted_by_tag(g):
    found = dgl.sort_csr_by_tag(g.dgl, g.node_labels(2)), dgl.sort_csc_by_tag(g.dgl, g.node_labels(2))
    return (*map(matrix, found), *(item.ndata["_TAG_OFFSET"][:, [1, -1]] for item in found))


def sorted_by_tag_right(g):
    counts, tags = dense.adjacency(g), g.node_labels(2)
    ends = torch.stack([tags == 0, tags >= 0], 1).double()  # Where the first tag ends, and where the last does.
    return counts, counts, counts.t() @ ends, counts @ ends


sort_by_tag = Entry(
    ["dgl.sort_csr_by_tag", "dgl.sort_csc_by_tag"],
    call=sorted_by_tag,
    reference=sorted_by_tag_right,
    only={"cpu": "They run on a CPU.", "fp32": "No feature is computed."},
    **STRUCTURAL_WITH_EDGES,
)
