"""The graphs of fixtures/graphs.json. Spell a name out in the call, so that an exported script can hold its graph."""

from __future__ import annotations

from typing import Any

from gnnrepro.harness.cases import Case
from gnnrepro.harness.graphs import Graph, HeteroGraph
from gnnrepro.model import literals
from gnnrepro.model.graph_fixtures import as_literal


def named_graph(name: str) -> Any:
    return literals.parse(as_literal(name), {"Graph": Graph, "HeteroGraph": HeteroGraph})


def named_case(name: str) -> Case:
    case: Case = literals.parse(as_literal(name, "Case"), {"Case": Case})
    return case
