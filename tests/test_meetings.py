"""How `scan` follows a project's source to a trigger: what is certain, what is possible, and what is ruled out."""

import textwrap

import pytest

from gnnrepro import Bug, Trigger, WrongValue
from gnnrepro.runner.project.meetings import meetings
from gnnrepro.runner.project.reading import Reading

GCN = "from torch_geometric.nn import GCNConv\n"
IMPROVED = Trigger("torch_geometric.nn.GCNConv", "improved == True")
UNWEIGHTED = Trigger("torch_geometric.nn.GCNConv", "improved == True and call.edge_weight is None")
KEYS = Trigger("torch_geometric.data.Data.keys", "uncalled()")


@pytest.fixture
def met(tmp_path):
    def confidence(trigger, source, **files):
        for name, text in {"model": source, **files}.items():
            path = tmp_path / f"{name.replace('__', '/').replace('INIT', '__init__')}.py"
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
        bug = Bug("source", [WrongValue(on={"torch-geometric": ""})], "Avoid it.", triggers=[trigger])
        reading = Reading(tmp_path)
        assert not reading.files.unread
        found = list(meetings(bug, reading))
        return "certain" if any(each.is_certain for each in found) else "possible" if found else ""

    return confidence


@pytest.mark.parametrize(
    "source",
    [
        "import torch_geometric\ntorch_geometric.nn.GCNConv(1, 2, True)",
        "import torch_geometric.nn as gnn\ngnn.conv.GCNConv(1, 2, improved=True)",
        "from torch_geometric.nn.conv.gcn_conv import GCNConv as Conv\nConv(1, 2, improved=True)",
        "from torch_geometric.nn import *\nGCNConv(1, 2, improved=True)",
        "from torch_geometric import nn\ngetattr(nn, 'GCNConv')(1, 2, improved=True)",
        "def f():\n    from torch_geometric.nn import GCNConv\n    return GCNConv(1, 2, improved=True)",
        GCN + "Conv = GCNConv\nConv(1, 2, improved=True)",
        GCN + "class Mine(GCNConv): pass\nclass Yours(Mine): pass\nYours(1, 2, improved=True)",
        GCN + "class Mine(GCNConv):\n    def __init__(self): super().__init__(1, 2, True)",
        GCN + "class Mine(GCNConv):\n    def __init__(self): GCNConv.__init__(self, 1, 2, True)",
        GCN + "class Mine(GCNConv):\n    def __init__(self, **k): super().__init__(1, 2, **k)\nMine(improved=True)",
        GCN + "flag = False\nflag = True\nGCNConv(1, 2, improved=flag)",
        GCN + "options = dict(improved=True)\nGCNConv(1, 2, **options)",
        GCN + "def make(a=False): return GCNConv(1, 2, improved=a)\nmake()\nmake(True)",
        GCN + "def make(kind): return kind(1, 2, improved=True)\nmake(GCNConv)",
        GCN + "from functools import partial\npartial(GCNConv, improved=True)",
    ],
)
def test_every_way_to_write_the_call_is_certain(met, source):
    assert met(IMPROVED, source) == "certain"


@pytest.mark.parametrize(
    "source",
    [
        "GCNConv(1, 2, improved=args.improved)",
        "GCNConv(1, 2, **config)",
        "GCNConv(*sizes)",
        "def make(a=False): return GCNConv(1, 2, improved=a)",
        "def make(a=False): return GCNConv(1, 2, improved=a)\nmake()\nregister(make)",
        "flag = False\nif fast:\n    flag = True\nGCNConv(1, 2, improved=flag)",
        "flag = False\nfor _ in range(2):\n    GCNConv(1, 2, improved=flag)\n    flag = True",
        "{'a': GCNConv, 'b': other}[name](1, 2, improved=True)",
        "import torch_geometric as g\nif g.__version__ < '2.3':\n    GCNConv(1, 2, improved=True)",
    ],
)
def test_what_the_source_does_not_show_is_possible(met, source):
    assert met(IMPROVED, GCN + source) == "possible"


@pytest.mark.parametrize(
    "source",
    [
        GCN + "GCNConv(1, 2)",
        GCN + "GCNConv(1, 2, False, True)",
        GCN + "GCNConv(1, 2, improved=1)",
        GCN + "GCNConv(1, 2, **{'cached': True})",
        GCN + "def make(**k):\n    k.setdefault('cached', True)\n    return GCNConv(1, 2, **k)\nmake()",
        GCN + "flag = True\nflag = False\nGCNConv(1, 2, improved=flag)",
        GCN + "def make(a=False): return GCNConv(1, 2, improved=a)\nmake()",
        GCN + "def f(GCNConv): return GCNConv(1, 2, improved=True)",
        GCN + "class GCNConv: pass\nGCNConv(1, 2, improved=True)",
        GCN + "# GCNConv(1, 2, improved=True)\n'GCNConv(1, 2, improved=True)'",
        "from mine import GCNConv\nGCNConv(1, 2, improved=True)",
    ],
)
def test_a_literal_or_another_class_rules_it_out(met, source):
    assert met(IMPROVED, source) == ""


def test_a_name_is_followed_through_the_projects_own_modules(met):
    files = {"layers__INIT": "from .convs import *", "layers__convs": GCN + "Conv = GCNConv", "settings": "ON = True"}
    assert met(IMPROVED, "import settings\nfrom layers import Conv\nConv(1, 2, settings.ON)", **files) == "certain"


def test_a_copy_of_the_library_in_the_project_is_not_the_library(met):
    source = GCN + "GCNConv(1, 2, True)"
    assert met(IMPROVED, source, torch_geometric__INIT="") == "certain"
    assert met(IMPROVED, source, **{f"torch_geometric__{part}__INIT": "" for part in ("nn", "data", "utils")}) == ""


def test_a_packages_function_has_callers_that_are_not_in_sight(met):
    source = GCN + "def make(a=False): return GCNConv(1, 2, improved=a)\nmake()"
    assert met(IMPROVED, source, setup="") == "possible"


def test_two_callers_do_not_meet_a_trigger_between_them(met):
    both = Trigger("torch_geometric.nn.GCNConv", "improved == True and cached == True")
    source = GCN + "def make(a, b): return GCNConv(1, 2, a, b)\nmake(True, False)\nmake(False, True)"
    assert met(both, source) == ""


MODEL = """
import torch
from torch_geometric.nn import GCNConv
class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = GCNConv(1, 2, improved=True).to("cpu")
        self.convs = torch.nn.ModuleList()
        self.convs.append(self.conv)
    def forward(self, x, edges, weights):
"""


@pytest.mark.parametrize(
    ("body", "confidence"),
    [
        ("self.conv(x, edges)", "certain"),
        ("self.conv.forward(x, edges, None)", "certain"),
        ("self.convs[0](x, edges)", "certain"),
        ("for conv in self.convs[:-1]: conv(x, edges)", "certain"),
        ("for i, (conv, y) in enumerate(zip(self.convs, x)): conv(x, edges)", "certain"),
        ("[conv(x, edges) for conv in self.convs]", "certain"),
        ("self.conv(x, edges, weights)", "possible"),
        ("apply(self.conv)", "possible"),
        ("self.conv(x, edges, torch.ones(3))", ""),
        ("self.conv(x, edges, edge_weight=x.new_ones(3))", ""),
    ],
)
def test_a_trigger_spans_the_constructor_and_the_call(met, body, confidence):
    assert met(UNWEIGHTED, MODEL + textwrap.indent(body, " " * 8)) == confidence


@pytest.mark.parametrize(
    ("source", "confidence"),
    [
        ("list(Data().keys)", "certain"),
        ("def f(data: Data): return list(data.keys)", "certain"),
        ("class Mine(Data):\n    def f(self): return list(self.keys)", "certain"),
        ("from torch_geometric.datasets import TUDataset\nlist(TUDataset('.', 'a')[0].keys)", "certain"),
        ("from torch_geometric.loader import DataLoader\nfor batch in DataLoader(a): list(batch.keys)", "certain"),
        ("def f(data): return list(data.keys)", "possible"),
        ("data = Data()\ndata.keys() if callable(data.keys) else data.keys", "possible"),
        ("list(Data().keys())", ""),
        ("keys = Data().keys\nkeys()", ""),
        ("class Mine:\n    keys = 1\nMine().keys", ""),
        ("table = {}\nsorted(tables, key=table.keys)", ""),
    ],
)
def test_an_attribute_is_as_sure_as_its_objects_type(met, source, confidence):
    assert met(KEYS, "from torch_geometric.data import Data\n" + source) == confidence


def test_an_unknown_objects_attribute_counts_only_beside_its_framework(met):
    assert met(KEYS, "def f(data): return list(data.keys)") == ""


def test_a_result_that_is_thrown_away(met):
    discarded = Trigger("torch_geometric.transforms.BaseTransform", "call.discarded")
    start = "import torch_geometric.transforms as T\nt = T.NormalizeFeatures()\n"
    assert [met(discarded, start + end) for end in ("t(d)", "d = t(d)", "load(transform=t)")] == ["certain", "", ""]


def test_a_trigger_in_the_data_or_beside_another_name_is_never_certain(met):
    source = GCN + "GCNConv(1, 2)"
    beside = Trigger("torch_geometric.nn.GCNConv", beside=["torch_geometric.nn.to_hetero"])
    assert met(Trigger("torch_geometric.nn.GCNConv", data="a graph has no edges"), source) == "possible"
    assert met(beside, source) == ""
    assert met(beside, source, other="from torch_geometric.nn import to_hetero") == "possible"


def test_a_class_stands_for_the_librarys_subclasses_but_those_named(met):
    source = "from torch_geometric.nn import FastRGCNConv\nFastRGCNConv(1, 2, 3)"
    assert met(Trigger("torch_geometric.nn.RGCNConv"), source) == "certain"
    assert met(Trigger("torch_geometric.nn.RGCNConv", but=["torch_geometric.nn.FastRGCNConv"]), source) == ""


def test_calls_that_fan_out_are_not_all_followed(met):
    chain = "".join(f"def f{n}(a): return f{n + 1}(a) or f{n + 1}(1) or f{n + 1}(2)\n" for n in range(16))
    assert met(IMPROVED, GCN + chain + "def f16(a): return a\nGCNConv(1, 2, f0(True))") == "possible"


def test_code_that_refers_to_itself_ends(met):
    source = GCN + "from b import x\nclass A(B): pass\nclass B(A): pass\ndef f(a): return f(f(a))\n"
    assert met(IMPROVED, source + "A().b()\nGCNConv(1, 2, f(x))", b="from model import *\nx = x") == "possible"
