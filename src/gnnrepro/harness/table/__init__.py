"""The table: each operator or layer is declared once, and every check applies to it. See docs/properties.md."""

from gnnrepro.harness.cases import Case
from gnnrepro.harness.marks import Meets
from gnnrepro.harness.table.entry import Entry, crossed, each
from gnnrepro.harness.table.graph_view import WIDTH
from gnnrepro.harness.table.own_layers import check_layer

__all__ = ["WIDTH", "Case", "Entry", "Meets", "check_layer", "crossed", "each"]
