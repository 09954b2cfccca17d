"""The `g` that an entry is called with: plain tensors, and the same graph as each library takes it."""

from __future__ import annotations

from typing import Any

from gnnrepro.harness.table import formats
from gnnrepro.harness.table.graph_view import GraphView
from gnnrepro.harness.table.typed import Typed


class View(GraphView):
    @property
    def dgl(self) -> Any:
        return self._once("dgl", lambda: formats.dgl_graph(self))

    @property
    def data(self) -> Any:
        """A new PyG `Data`, with `x`, `edge_index` and `edge_attr`."""
        from torch_geometric.data import Data

        return Data(x=self.x, edge_index=self.edge_index, edge_attr=self.e, num_nodes=self.num_nodes)

    @property
    def adjacency(self) -> Any:
        """`edge_index`, or the same graph in another of PyG's formats."""
        return self.weighted(None)[0]

    def weighted(self, values: Any) -> tuple[Any, Any]:
        """The adjacency and its edges' values, as a PyG layer takes them: a sparse matrix holds its own."""
        return formats.pyg_adjacency(self, values)

    @property
    def typed(self) -> Typed:
        found: Typed = self._once("typed", lambda: Typed(self))
        return found
