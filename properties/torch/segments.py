"""torch's reductions of consecutive rows."""

import torch

from gnnrepro.harness.table import WIDTH, Entry, Meets, crossed, dense
from properties.torch._messages import (
    NAMES,
    WIDE,
    messages,
    on_a_hub,
    products_are_finite,
    spread,
    without_edges,
)


def segment_call(g, reduce="sum", width=WIDTH, offsets=False, initial=None, axis=0):
    """Without an initial value, the documentation gives an empty segment no result."""
    rows, lengths = messages(g, width).index_select(0, g.by_destination), g.dst_ptr.diff()
    name, bounds = ("offsets", g.dst_ptr) if offsets else ("lengths", lengths)
    if axis:
        # Not `contiguous()`: with one edge, the report segment_reduce_trusts_stride would write past a buffer.
        rows, bounds = rows.t().clone(memory_format=torch.contiguous_format), bounds.repeat(width, 1)
    out = torch.segment_reduce(rows, reduce, axis=axis, initial=initial, **{name: bounds})
    out = out.t() if axis else out
    return out if initial is not None else out.masked_fill(spread(lengths == 0, out), 0)


def segments(g, reduce="sum", width=WIDTH, initial=None):
    rows, index = messages(g, width), g.dst.tolist()
    if initial is not None:
        rows, index = torch.cat([rows, torch.full((g.num_dst, width), initial)]), [*index, *range(g.num_dst)]
    return dense.reduced(rows, index, g.num_dst, NAMES.get(reduce, reduce))


def segments_can_tie(case):
    return case.features in ("ties", "zeros") and case.option("reduce") in ("max", "min")


segment_reduce = Entry(
    "torch.segment_reduce",
    call=segment_call,
    reference=segments,
    options=[
        *crossed(reduce=["mean", "max", "prod"]),
        {"reduce": "min", "offsets": True, "width": 0},
        {"reduce": "mean", "offsets": True, "axis": 1},
        {"offsets": True, "width": WIDE, "initial": 0.5},
        {"reduce": "max", "initial": -0.5},
        {"reduce": "prod", "initial": 2.0},
    ],
    needs={"": "torch>=1.13"},  # It was a prototype before, without offsets.
    local=True,
    where=products_are_finite,
    meets=[
        on_a_hub("segment_and_sparse_sums_saturate"),
        without_edges("reductions_without_entries"),
        Meets("segment_max_negative_gradient", when=segments_can_tie, checks=["gradient"]),
    ],
)
