"""`gnnrepro explain` on real tracebacks, and on what pasting does to them."""

import gzip
import html
import io
import json
import re
import subprocess
import sys
import textwrap
import tracemalloc
from itertools import chain, repeat, zip_longest
from pathlib import Path

import pytest

from gnnrepro.model.catalogue import read_reports
from gnnrepro.runner.cli import main
from gnnrepro.runner.lookup import pasted
from gnnrepro.runner.lookup.frames import OTHER, PYTHON, USER, Frame
from gnnrepro.runner.lookup.matches import explain

DATA = Path(__file__).with_name("tracebacks")


def sections(name):
    _, *parts = re.split(r"(?m)^==== (.*)\n", (DATA / name).read_text(encoding="utf-8"))
    return dict(zip(parts[::2], parts[1::2], strict=True))


REPORTED, UNRELATED = sections("reported.txt"), sections("unrelated.txt")
PREFETCH = "prefetch_feature_requires_grad"
TRACEBACK = REPORTED[PREFETCH] = (DATA / f"{PREFETCH}.txt").read_text(encoding="utf-8")
LAST_LINE = TRACEBACK.splitlines()[-1]


def explained(text):
    raw = text if isinstance(text, bytes) else text.encode()
    return explain(pasted.blocks_of(io.BytesIO(raw), "text"), read_reports())


def matches(text):
    return [(match.module.report, match.confidence) for match in explained(text).matches]


def prefixed(prefix, text):
    return [prefix + line for line in text.splitlines(keepends=True)]


@pytest.fixture
def command(tmp_path, capsys):
    def run(*arguments):
        file = tmp_path / "out.json"
        file.unlink(missing_ok=True)
        code = main(["explain", *map(str, arguments), "--json", str(file)])
        return code, "".join(capsys.readouterr()), json.loads(file.read_text()) if file.exists() else None

    return run


@pytest.mark.parametrize("name", REPORTED)
def test_a_real_traceback_puts_its_own_report_first(name):
    assert matches(REPORTED[name])[0][0] == name.split()[0]


@pytest.mark.parametrize("name", UNRELATED)
def test_an_unrelated_traceback_is_never_likely(name):
    assert "likely" not in dict(matches(UNRELATED[name])).values()


@pytest.mark.parametrize(
    "name",
    [
        "same_none_dtype_scipy",
        "same_none_dtype_user",
        "same_none_dtype_dgl_forward",
        "same_math_domain_networkx",
        "same_size_of_tensor_in_loss",
        "same_tuple_index_in_message_function",
        "same_dtype_graph_conv_double",
    ],
)
def test_frames_or_dtypes_rule_out_a_common_message(name):
    last_line = UNRELATED[name].splitlines()[-1]
    assert matches(last_line.replace("double", "half")), "the message alone would match"
    assert matches(UNRELATED[name]) == []
    assert matches(f"{UNRELATED[name]}\nERROR the job failed with {last_line}") == []


PASTES = {
    "forum": lambda text: re.sub(r'"(.*?)"', "\u201c\\1\u201d", text).replace("...", "\u2026").replace("'", "\u2019"),
    "windows": lambda text: text.replace("/opt/env", "C:/My Envs/dgl").replace("/", "\\").replace("\n", "\r\n"),
    "unindented": lambda text: re.sub(r"(?m)^ +", "", text),
    "double spaced": lambda text: text.replace("\n", "\n\n"),
    "github": lambda text: "".join(prefixed("2024-05-01T12:00:00.1234567Z ", text)),
    "torchrun": lambda text: "".join(prefixed("[rank3]: ", text)),
    "slurm": lambda text: "".join(prefixed(" 3: ", text)),
    "logger": lambda text: "".join(prefixed("12:00:01 ERROR [train.py:12] Error: ", text)),
    "quoted": lambda text: "".join(prefixed("> ", text)),
    "colours": lambda text: re.sub(r"(File|RuntimeError|out=)", "\x1b[1;31m\\1\x1b[0m", text),
    "lost escapes": lambda text: re.sub(r"(File|RuntimeError)", "[1;31m\\1[0m", text),
    "bold": lambda text: text.replace("RuntimeError:", "**RuntimeError** :"),
    "html": html.escape,
    "wrapped": lambda text: text.replace(LAST_LINE, textwrap.fill(LAST_LINE, 50)),
    "json log": lambda text: json.dumps({"level": "error", "exc_info": text}),
    "notebook": lambda text: json.dumps({"traceback": text.splitlines()}, indent=1),
    "progress bar": lambda text: "epoch 1:  3%|#  |\r" * 500 + text,
    "chained": lambda text: f"{text}\nDuring handling of the above exception, ...\n\n{UNRELATED['other_json']}",
    "after another": lambda text: UNRELATED["other_pandas_key"] + text,
    "utf-16": lambda text: text.encode("utf-16"),
    "cp1252": lambda text: text.replace("'", "\u2019").encode("cp1252"),
    "zeros": lambda text: "epoch 1\n" + "\0" * 9000 + text,
    "across blocks": lambda text: "x" * (pasted.BLOCK - len(text) + 40) + "\n" + text,
}


@pytest.mark.parametrize("paste", PASTES.values(), ids=PASTES)
def test_pasting_changes_nothing(paste):
    assert matches(paste(TRACEBACK)) == [(PREFETCH, "likely")]
    assert matches(paste(UNRELATED["same_index_select_out"])) == []


def test_ranks_that_write_over_each_other_keep_their_own_frames():
    ranks = prefixed("[rank0]: ", TRACEBACK), prefixed("[rank1]: ", UNRELATED["same_none_dtype_scipy"])
    assert matches("".join(chain(*zip_longest(*ranks, fillvalue="")))) == [(PREFETCH, "likely")]


@pytest.mark.parametrize("text", [LAST_LINE, LAST_LINE.partition(": ")[2]])
def test_a_message_without_frames_is_only_possible(text):
    assert matches(text) == [(PREFETCH, "possible")]


def test_the_code_around_a_traceback_counts():
    traceback, report = UNRELATED["same_unused_input"], "gradient_of_moved_feature"
    assert matches(traceback) == [(report, "possible")]
    assert matches(f"{traceback}\nHere is my code:\nimport dgl\n") == [(report, "likely")]
    traceback, report = REPORTED["scatter_add_under_autocast"], "scatter_add_under_autocast"
    assert matches(traceback) == [(report, "possible")]
    assert matches(f"with torch.autocast('cpu'):\n{traceback}") == [(report, "likely")]


def test_a_break_made_on_purpose_is_found_in_the_users_own_line(command):
    traceback, report = REPORTED["data_keys_is_a_method"], "data_keys_is_a_method"
    assert matches(traceback) == [(report, "possible")]
    assert matches(f"import torch_geometric\n{traceback}") == [(report, "likely")]
    assert matches(traceback.replace(".keys", ".parameters")) == []
    _, printed, data = command(traceback, "--stack", "default")
    assert f"{report} (on purpose)" in printed and "Fix" not in printed and "Upgrade" not in printed
    assert data["matches"][0]["on_purpose"] and data["matches"][0]["severity"] == "low"


def test_a_crash_is_placed_by_its_frames():
    dump = REPORTED["random_walk_seed_out_of_range crash"]
    assert matches(f"{dump}Segmentation fault (core dumped)") == [("random_walk_seed_out_of_range", "likely")]
    assert matches(dump.replace("/dgl/", "/cv2/")) == []
    assert ("sampler_seed_out_of_range", "possible") in matches("Segmentation fault (core dumped)")


def test_an_interrupt_suggests_a_hang_only_in_the_reports_call():
    frame = '  File "/v/site-packages/torch_geometric/utils/_negative_sampling.py", line 9, in {}\nKeyboardInterrupt\n'
    assert matches(frame.format("structured_negative_sampling")) == [("structured_negative_sampling_hang", "possible")]
    assert matches(frame.format("sample")) == []


@pytest.mark.parametrize(
    ("path", "owner"),
    [
        ("/home/me/envs/dgl/lib/python3.9/site-packages/pandas/core/frame.py", OTHER),
        ("/home/me/dgl/train.py", USER),
        ("/src/dgl/python/dgl/core.py", "dgl"),
        ("/v/site-packages/dgl-0.9-py3.9-linux-x86_64.egg/dgl/sparse.py", "dgl"),
        (r"C:\v\lib\site-packages\torch_tensor.py", "torch"),
        ("/v/site-packages/torchvision/ops.py", OTHER),
        ("/v/dist-packages/torch_scatter/scatter.py", "torch-geometric"),
        ("/tmp/torch_geometric.nn.conv.sage_conv_SAGEConv_propagate_k.py", "torch-geometric"),
        ("/tmp/model_MyConv_propagate_b3na84ad.py", "torch-geometric"),
        ("/home/me/.cache/pyg/message_passing/model_MyConv_propagate.py", "torch-geometric"),
        ("/home/me/label_propagate_examples.py", USER),
        ("/usr/lib/python3.11/copy.py", PYTHON),
    ],
)
def test_whose_frame_it_is(path, owner):
    assert Frame(path).owner == owner


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (REPORTED["extension_undefined_symbol"], [("torch-sparse", "torch")]),
        (REPORTED["extension_undefined_symbol warning"], [("torch-scatter", "torch")]),
        (REPORTED["import_graphbolt_library_missing"], [("dgl", "torch")]),
        ("OSError: /v/site-packages/libpyg.so: undefined symbol: _ZN3c10", [("pyg-lib", "torch")]),
        ("/v/site-packages/dgl/dgl_sparse/libdgl_sparse_pytorch_2.1.0.so: undefined symbol: _Z", [("dgl", "torch")]),
        (
            "RuntimeError: Detected that PyTorch and torch_sparse were compiled with different CUDA versions.",
            [("torch-sparse", "cuda")],
        ),
        (
            '  File "/v/site-packages/dgl/_ffi/base.py", line 9, in _load_lib\n'
            "OSError: libcudart.so.11.0: cannot open shared object file",
            [("dgl", "cuda")],
        ),
        ("ImportError: /envs/dgl/lib/site-packages/flash_attn_2_cuda.so: undefined symbol: _ZN3c10", []),
        (
            '  File "/v/site-packages/dgl/__init__.py", line 9, in <module>\n'
            '  File "/v/site-packages/torch/__init__.py", line 9, in <module>\n'
            "ImportError: libcudnn.so.8: cannot open shared object file",
            [],
        ),
    ],
)
def test_a_binary_mismatch_names_its_package(text, found):
    assert [(each.package, each.built_for) for each in explained(text).mismatches] == found


@pytest.mark.parametrize(
    ("words", "report"),
    [
        ("loss becomes NaN with SAGEConv on a graph with no edges", "mean_no_edges_nan"),
        ("dropout is still active in eval mode", "to_hetero_dropout_in_eval"),
        ("wrong neighbors with an int32 graph", "fused_sampler_int32"),
        ("gradient is zero after sampling", PREFETCH),
    ],
)
def test_words_search_the_records(words, report):
    assert (report, "possible") in matches(words)


@pytest.mark.parametrize("words", ["my postgres connection times out", "epoch 1 loss 0.5\nepoch 2 loss 0.4"])
def test_other_words_find_nothing(words):
    assert matches(words) == []


@pytest.mark.parametrize("block", ["step 1 loss 0.5\n" * 500 + TRACEBACK, "x" * 9000, '  File "a.py", line 1\n' * 100])
def test_memory_does_not_grow_with_the_log(block):
    def peak(blocks):
        tracemalloc.start()
        try:
            assert explain(chain(repeat(block, blocks), ["\n", TRACEBACK]), reports).matches
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    reports = read_reports()
    assert peak(4) + 100_000 > peak(40)


def test_the_answer_has_the_cause_the_versions_and_the_workaround(command):
    code, printed, data = command(DATA / f"{PREFETCH}.txt")
    module = read_reports()[PREFETCH]
    assert (code, data["format"]) == (0, 1)
    assert [(each["report"], each["confidence"]) for each in data["matches"]] == [(PREFETCH, "likely")]
    assert all(text in printed for text in (" ".join(module.story.split()), "dgl >=0.8", module.bug.workaround))


@pytest.mark.parametrize(
    ("stack", "applies", "confidence"),
    [("default", True, "likely"), ("dgl0.6.0", False, "possible"), ("collect_env", None, "likely")],
)
def test_a_stack_checks_each_match(command, tmp_path, monkeypatch, stack, applies, confidence):
    monkeypatch.chdir(tmp_path)
    Path("collect_env").write_text("PyTorch version: 2.3.1\nIs debug build: False\n")
    (match,) = command(DATA / f"{PREFETCH}.txt", "--stack", stack)[2]["matches"]
    assert (match["applies"], match["confidence"]) == (applies, confidence)


def test_no_match_is_a_finding_and_credentials_stay_hidden(command):
    code, printed, data = command("ValueError: cannot reach https://me:secret@host/data.pt")
    assert (code, data["matches"]) == (1, [])
    assert "ValueError: cannot reach" in printed and "secret" not in printed


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "cannot be read"), (b" \n", "is empty"), (gzip.compress(TRACEBACK.encode(), mtime=0), "not a text file")],
    ids=["missing", "empty", "compressed"],
)
def test_bad_input_is_refused(command, tmp_path, content, cause):
    file = tmp_path / "my train.log"
    if content is not None:
        file.write_bytes(content)
    code, printed, data = command(file)
    assert (code, data) == (2, None) and f"{file}: {cause}" in printed


def test_it_reads_standard_input_and_loads_no_framework():
    arguments = [sys.executable, "-X", "importtime", "-m", "gnnrepro", "explain", "--stack", "default"]
    done = subprocess.run(arguments, input=TRACEBACK, capture_output=True, text=True)
    assert done.returncode == 0 and PREFETCH in done.stdout
    assert not re.findall(r"(?m)\| +(torch|dgl|torch_geometric)$", done.stderr)
