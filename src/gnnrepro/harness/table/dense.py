"""Reference maths: dense matrices and plain loops, which share no kernel with what they check."""

from __future__ import annotations

from typing import Any, Callable, Sequence

import torch

from gnnrepro.harness.table.views import View

_REDUCERS: dict[str, Callable[[Any], Any]] = {
    "sum": lambda rows: rows.sum(0),
    "add": lambda rows: rows.sum(0),
    "mean": lambda rows: rows.mean(0),
    "max": lambda rows: rows.max(0)[0],
    "min": lambda rows: rows.min(0)[0],
    "mul": lambda rows: rows.prod(0),
    "var": lambda rows: (rows - rows.mean(0)).pow(2).mean(0),
}


def adjacency(g: View, values: Any = None) -> Any:
    """Destinations by sources, so that `adjacency(g) @ g.x` sums the neighbours. Parallel edges add up."""
    values = torch.ones(g.num_edges, dtype=torch.float64) if values is None else values
    return torch.einsum("ev,eu,e...->vu...", one_hot(g.dst, g.num_dst), one_hot(g.src, g.num_nodes), values)


def one_hot(index: Any, count: int) -> Any:
    return (torch.as_tensor(index).view(-1, 1) == torch.arange(count)).double()


def reduced(rows: Any, index: Any, count: int, how: str | Callable[[Any], Any] = "sum", empty: float = 0) -> Any:
    """Reduce the rows that share an index, in their order. `how` is a name, or a function of those rows."""
    reduce = _REDUCERS[how] if isinstance(how, str) else how
    groups = [rows[torch.as_tensor(index) == group] for group in range(count)]
    nothing = torch.full_like(reduce(rows.new_ones(1, *rows.shape[1:])), empty)
    return torch.stack([reduce(group) if len(group) else nothing for group in groups])


def into_nodes(g: View, messages: Any, how: str | Callable[[Any], Any] = "sum", empty: float = 0) -> Any:
    return reduced(messages, g.dst, g.num_dst, how, empty)


def into_graphs(g: View, rows: Any, how: str | Callable[[Any], Any] = "sum") -> Any:
    return reduced(rows, g.batch, g.num_graphs, how)


def within(rows: Any, index: Any, function: Callable[[Any], Any]) -> Any:
    """Replace each group of rows that share an index by `function` of them."""
    out, index = torch.zeros_like(rows), torch.as_tensor(index)
    for group in set(index.tolist()):
        out[index == group] = function(rows[index == group])
    return out


def softmax(scores: Any, index: Any) -> Any:
    return within(scores, index, lambda group: group.softmax(0))


def power(values: Any, exponent: float) -> Any:
    """With 0 where a degree is 0."""
    return values.pow(exponent).masked_fill(values == 0, 0)


def symmetric(matrix: Any) -> Any:
    """D^-1/2 A D^-1/2, by in-degrees."""
    scale = power(matrix.sum(1), -0.5)
    return scale[:, None] * matrix * scale


def counts(edges: Sequence[Sequence[int]], num_nodes: int, num_dst: int | None = None) -> Any:
    """(source, destination) pairs as an adjacency matrix, for comparing graphs whose edges come in any order."""
    matrix = torch.zeros(num_nodes if num_dst is None else num_dst, num_nodes, dtype=torch.float64)
    for u, v in edges:
        matrix[v, u] += 1
    return matrix
