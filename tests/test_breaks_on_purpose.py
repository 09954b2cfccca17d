"""Where code meets a break made on purpose, and where code that looks alike does not."""

import json

import pytest

from gnnrepro.model.catalogue import read_reports
from gnnrepro.runner.cli import main
from gnnrepro.runner.project.meetings import meetings
from gnnrepro.runner.project.reading import Reading

IMPORTS = """
import dgl
import torch_geometric.transforms as T
from torch_geometric import nn
from torch_geometric.data import Data, Dataset, InMemoryDataset
"""
CALLS, FORWARDS = "def __call__(self, data): ...", "def forward(self, data): ..."
INDEXED = "def __getitem__(self, index): ..."
CASES = [
    ("transforms_not_in_place", "T.ToUndirected()(data)", "certain"),
    ("transforms_not_in_place", f"class Own(T.BaseTransform):\n {CALLS}\nOwn()(data)", None),
    ("transforms_not_in_place", "dataset = load(transform=T.ToUndirected())", None),
    ("transform_needs_forward", f"class Own(T.BaseTransform):\n {CALLS}", "certain"),
    ("transform_needs_forward", f"class Own(T.BaseTransform):\n {FORWARDS}", None),
    ("transform_needs_forward", f"class Own(T.NormalizeFeatures):\n {CALLS}", None),
    ("dataset_needs_len_and_get", f"class Own(Dataset):\n {INDEXED}", "certain"),
    ("dataset_needs_len_and_get", f"class Own(InMemoryDataset):\n {INDEXED}", None),
    ("inc_and_cat_dim_take_store", "class Own(Data):\n def __inc__(self, key, value): ...", "certain"),
    ("inc_and_cat_dim_take_store", "class Own(Data):\n def __inc__(self, key, value, store): ...", None),
    ("sage_normalize_became_aggr", "nn.SAGEConv(4, 4, True)", "certain"),
    (
        "sage_normalize_became_aggr",
        "class Own(nn.SAGEConv):\n def f(self): nn.SAGEConv.__init__(self, 4, 4, True)",
        "certain",
    ),
    ("sage_normalize_became_aggr", "nn.SAGEConv(*sizes, True)", "possible"),
    ("sage_normalize_became_aggr", "nn.SAGEConv(4, 4, 'max', normalize=True)", None),
    ("gat_flag_became_edge_weight", "dgl.nn.GATConv(4, 4, 1)(g, x, True)", "certain"),
    ("gat_flag_became_edge_weight", "dgl.nn.GATConv(4, 4, 1)(g, x, edge_weight=w, get_attention=True)", None),
    ("edge_subgraph_flag_by_keyword", "dgl.graph(pairs).edge_subgraph(ids, True)", "certain"),
    ("edge_subgraph_flag_by_keyword", "dgl.graph(pairs).edge_subgraph(ids, relabel_nodes=False)", None),
    ("gcn_refuses_loops_unnormalized", "nn.GCNConv(4, 4, normalize=False)", None),
    ("pool_size_became_batch_size", "nn.max_pool_x(cluster, x, batch, 2, size=4)", None),
]


@pytest.mark.parametrize(("report", "code", "confidence"), CASES)
def test_a_trigger_tells_old_code_from_its_like(tmp_path, report, code, confidence):
    (tmp_path / "model.py").write_text(IMPORTS + code)
    met = meetings(read_reports()[report].bug, Reading(tmp_path))
    assert min(("certain" if each.is_certain else "possible" for each in met), default=None) == confidence


def test_scan_keeps_a_changed_default_out_of_its_selection(tmp_path):
    (tmp_path / "model.py").write_text(IMPORTS + "nn.PointTransformerConv(4, 4)")

    def confidence(*flags):
        main(["scan", str(tmp_path), "--stack", "default", "--json", str(tmp_path / "scan.json"), *flags])
        findings = json.loads((tmp_path / "scan.json").read_text())["findings"]
        return {each["report"]: each["confidence"] for each in findings}.get("point_transformer_sums")

    assert (confidence(), confidence("--all")) == (None, "possible")
