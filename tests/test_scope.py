"""`--only`, on the real records and the default stack's real libraries."""

import json

import pytest

from gnnrepro.model.catalogue import read_reports
from gnnrepro.model.errors import BadInput
from gnnrepro.model.packages import framework_of
from gnnrepro.model.results import Result
from gnnrepro.model.suite import ROOT
from gnnrepro.runner.gate.changes import Change
from gnnrepro.runner.gate.findings import Finding
from gnnrepro.runner.gate.scope import Reach, Scope, trace

REPORTS = read_reports()
PYG, DGL = "torch_geometric.nn.GATConv", "dgl.nn.pytorch.GATConv"


def finding(test_id, outcome="failed", report=""):
    return Finding("", [Change(Result(test_id, "passed"), Result(test_id, outcome, report, kind="raised"))])


def of_report(name):
    return finding(f"{REPORTS[name].path.relative_to(ROOT).as_posix()}::test_reported[cpu-fp32-full]", "known", name)


def reports_in(scope):
    return {name for name in REPORTS if scope.covers(of_report(name))}


@pytest.fixture(scope="module")
def met(default):
    printed = default.run(ROOT / "tests" / "in_a_stack" / "entries_met.py").stdout
    return json.loads(printed.splitlines()[-1])


@pytest.fixture(scope="module")
def traced(default):
    """By dotted name."""
    asked = ["GATConv", "SAGEConv", "MessagePassing", "DenseGCNConv", "dgl", "torch_geometric"]
    return {reach.api: Scope([reach]) for reach in trace(asked, [default.stack]).reaches}


def test_a_record_lists_every_entry_that_meets_it(met):
    assert len(met) > 100
    lacking = {
        name: sorted(set(apis) - {api.partition("(")[0] for api in REPORTS[name].affects}) for name, apis in met.items()
    }
    assert not {name: apis for name, apis in lacking.items() if apis}, "add these to `affects`"


def test_each_entry_that_meets_a_report_keeps_it_in_scope_and_the_other_framework_does_not(met, traced):
    for name, apis in met.items():
        other = {"dgl": "torch_geometric", "torch-geometric": "dgl"}.get(REPORTS[name].framework)
        assert not other or not traced[other].covers(of_report(name))
        for api in apis:
            last = api.rpartition(".")[2]
            assert Scope([Reach(api, frozenset())]).covers(of_report(name)), (name, api)
            assert not other or not Scope([Reach(f"{other}.nn.{last}", frozenset([last]))]).covers(of_report(name))


def test_a_dotted_name_brings_what_it_calls_in_its_own_framework_and_in_torch(traced):
    for api in (PYG, DGL):
        assert {REPORTS[name].framework for name in reports_in(traced[api])} <= {framework_of(api), "torch"}
    assert {"softmax_csr_without_edges", "scatter_max_zero_gradient"} <= reports_in(traced[PYG])
    assert {"edge_softmax_hetero", "libxsmm_kernel_not_generated"} <= reports_in(traced[DGL])
    assert "two_hop_invalid_csr" not in reports_in(traced[PYG])
    assert "propagate_in_subclass" in reports_in(traced["torch_geometric.nn.MessagePassing"])


def test_an_aggregation_that_a_string_names_is_reached(traced):
    assert traced["torch_geometric.nn.SAGEConv"].covers(of_report("power_mean_capped"))


def test_a_bare_name_is_looked_for_in_every_framework_and_must_be_in_one(default, traced):
    assert {PYG, DGL} <= set(traced)
    with pytest.raises(BadInput, match="no such name"):
        trace(["dgl.nn.TransformerConv"], [default.stack])


@pytest.mark.parametrize(
    ("test_id", "in_pyg", "in_dgl"),
    [
        ("properties/pyg/attention.py::GATConv[cpu-fp32-full]", True, False),
        ("saved:properties/dgl/attention.py::GATConv[cpu-fp32-full]", False, True),
        ("properties/pyg/structure_transforms.py::TwoHop[cpu-fp32-full]", False, False),
        ("properties/pyg/transform_branches.py::test_sampled_metapaths[cpu-fp32-full]", True, False),
        ("properties/both/same_formula.py::GraphConv[cpu-fp32-full]", True, True),
        ("yours:tests/test_mine.py::test_it", True, True),
    ],
)
def test_a_failure_that_no_report_explains(traced, test_id, in_pyg, in_dgl):
    assert [traced[api].covers(finding(test_id)) for api in (PYG, DGL)] == [in_pyg, in_dgl]
