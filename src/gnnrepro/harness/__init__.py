"""What a test is written with. All of this package runs inside a stack, on Python 3.7 and torch 1.0 too.

The builders `on_dgl` and `on_pyg` are modules of this package.
"""

from gnnrepro.harness.cell import Cell, NotRun, threads
from gnnrepro.harness.compare import assert_close, assert_equal
from gnnrepro.harness.graphs import Graph, HeteroGraph
from gnnrepro.harness.marks import given_graphs, given_hetero_graphs, given_inputs, meets, needs, only

__all__ = [
    "Cell",
    "Graph",
    "HeteroGraph",
    "NotRun",
    "assert_close",
    "assert_equal",
    "given_graphs",
    "given_hetero_graphs",
    "given_inputs",
    "meets",
    "needs",
    "only",
    "threads",
]
