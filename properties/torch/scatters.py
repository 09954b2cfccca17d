"""torch's operators that send each edge's row to its destination."""

import torch

from gnnrepro.harness.table import WIDTH, Entry, Meets, crossed, dense
from properties.torch._messages import (
    NAMES,
    WIDE,
    along,
    is_small,
    messages,
    of_destinations,
    on_a_hub,
    products_are_finite,
    spread,
    without_edges,
)

SHAPES = [{"width": 0}, {"width": 1}, {"width": WIDE}, {"dim": -1}]
INDICES = [*SHAPES, {"width": WIDE, "form": "contiguous"}]


def combined(g, reduce="sum", include_self=True, width=WIDTH, alpha=1, zeroed=False):
    """A node without messages keeps its initial row, whether or not that row is to take part."""
    initial = of_destinations(g, width) * (not zeroed)
    nodes = [node for node in range(g.num_dst) if include_self or node not in g.dst]
    rows = torch.cat([alpha * messages(g, width), initial[nodes]])
    return dense.reduced(rows, [*g.dst.tolist(), *nodes], g.num_dst, NAMES.get(reduce, reduce))


def scattered(g, operator, width, dim, form, zeroed=False):
    rows, initial = messages(g, width), of_destinations(g, width)
    return along(dim, operator, torch.zeros_like(initial) if zeroed else initial, spread(g.dst, rows, form), rows)


def indexed(g, operator, width, dim, int32=False, zeroed=False):
    index, initial = g.dst.int() if int32 else g.dst, of_destinations(g, width)
    initial = torch.zeros_like(initial) if zeroed else initial
    return along(dim, lambda dim, out, rows: operator(out, dim, index, rows), initial, messages(g, width))


def scatter_add_call(g, width=WIDTH, dim=0, form="expanded"):
    return scattered(g, lambda dim, out, *others: out.scatter_add(dim, *others), width, dim, form)


scatter_add = Entry(
    "torch.Tensor.scatter_add",
    call=scatter_add_call,
    reference=combined,
    options=INDICES,
    local=True,
    meets=[on_a_hub("scatter_add_half_saturates")],
)


def scatter_reduce_call(g, reduce="sum", include_self=True, width=WIDTH, dim=0, form="expanded", zeroed=False):
    def operator(dim, out, index, rows):
        return out.scatter_reduce(dim, index, rows, reduce, include_self=include_self)

    return scattered(g, operator, width, dim, form, zeroed)


def reducers(*names):
    """Narrow rows with the initial value, and wide ones into zeros without it, as PyG calls it."""
    return [*crossed(reduce=names), *crossed(reduce=names, include_self=[False], zeroed=[True], width=[WIDE])]


def excludes_a_tie(case):
    can_tie = case.features == "zeros" and case.option("reduce") in ("amax", "amin")
    return can_tie and case.option("include_self") is False


scatter_reduce = Entry(
    "torch.Tensor.scatter_reduce(include_self)",
    call=scatter_reduce_call,
    reference=combined,
    options=[
        *reducers("mean", "amax", "amin", "prod"),
        {"include_self": False, "width": 0},
        {"reduce": "mean", "include_self": False, "dim": -1, "form": "contiguous"},
    ],
    local=True,
    where=products_are_finite,
    meets=[
        Meets("scatter_max_zero_gradient", when=excludes_a_tie, checks=["gradient"]),
        on_a_hub("scatter_add_half_saturates"),
    ],
)


def index_add_call(g, alpha=1, width=WIDTH, dim=0, int32=False):
    return indexed(g, lambda *given: torch.index_add(*given, alpha=alpha), width, dim, int32)


index_add = Entry(
    "torch.Tensor.index_add",
    call=index_add_call,
    reference=combined,
    options=[*SHAPES, {"alpha": -2, "int32": True, "width": WIDE}],
    local=True,
    meets=[on_a_hub("segment_and_sparse_sums_saturate", "index_add")],
)


def index_reduce_call(g, reduce="mean", include_self=True, width=WIDTH, dim=0, zeroed=False):
    return indexed(
        g, lambda *given: torch.index_reduce(*given, reduce, include_self=include_self), width, dim, zeroed=zeroed
    )


index_reduce = Entry(
    "torch.index_reduce",
    call=index_reduce_call,
    reference=lambda g, reduce="mean", include_self=True, width=WIDTH, zeroed=False: combined(
        g, reduce, include_self, width, zeroed=zeroed
    ),
    options=[*reducers("amax", "prod"), {"reduce": "amin", "dim": -1}, {"include_self": False, "width": 0}],
    local=True,
    where=products_are_finite,
    meets=[
        Meets("scatter_max_zero_gradient", "index_reduce", when=excludes_a_tie, checks=["gradient"]),
        on_a_hub("index_reduce_mean_count", "thousands"),
    ],
)

index_put = Entry(
    "torch.Tensor.index_put",
    call=lambda g, width=WIDTH: of_destinations(g, width).index_put((g.dst,), messages(g, width), accumulate=True),
    reference=combined,
    options=SHAPES[:3],
    local=True,
    meets=[on_a_hub("index_put_half_saturates")],
)

index_put_pairs = Entry(
    "torch.Tensor.index_put",
    call=lambda g: g.w.new_zeros(g.num_dst, g.num_nodes).index_put((g.dst, g.src), g.w, accumulate=True),
    reference=lambda g: dense.adjacency(g, g.w),
    rows="pairs",
    meets=[on_a_hub("index_put_half_saturates")],
)


def assignment(operator):
    """Where an index repeats, any of its rows may win. So each node with in-edges is written once."""

    def call(g, width=WIDTH, dim=0):
        index = g.dst.unique().flip(0)
        rows = (g.destination_values("new", width) if width else g.destination_values("new"))[index]
        return along(dim, lambda *given: operator(index, *given), of_destinations(g, width), rows)

    def reference(g, width=WIDTH):
        new = g.destination_values("new", width) if width else g.destination_values("new")
        return torch.stack([(new if node in g.dst else of_destinations(g, width))[node] for node in range(g.num_dst)])

    return {"call": call, "reference": reference, "options": SHAPES[::2] + SHAPES[3:], "where": is_small}


def scatter_rows(index, dim, out, rows):
    return out.scatter(dim, spread(index, rows.transpose(0, dim)).transpose(0, dim), rows)


scatter = Entry(
    "torch.Tensor.scatter",
    **assignment(scatter_rows),
    only={"fp32": "It only copies."},
    meets=[without_edges("scatter_empty_index")],
)
index_copy = Entry(
    "torch.Tensor.index_copy",
    **assignment(lambda index, dim, out, rows: out.index_copy(dim, index, rows)),
    only={"fp32": "It only copies."},
)

bincount = Entry(
    "torch.bincount",
    call=lambda g, weighted=False: torch.bincount(g.dst, g.w if weighted else None, minlength=g.num_dst),
    reference=lambda g, weighted=False: dense.adjacency(g, g.w if weighted else None).sum(1),
    options=[{"weighted": True}],
    constant=["w"],
    local=True,
)
