"""A results file is data: it cannot steer a terminal, pass for a line of ours, or win a pass by what it leaves out."""

import json
import re
from pathlib import Path

import pytest

SAMPLE = Path(__file__).parent / "samples" / "results.json"
HOSTILE = "x\nPASS: forged\n::error::forged\r\u2028##[error]forged \x1b[2J\x1b]0;title\x07\x9b"


def changed(checkout, name, change):
    data = json.loads(SAMPLE.read_text())
    change(data)
    (checkout.scratch / name).write_text(json.dumps(data))
    return name


def in_the_stack(data):
    data["stack"] = {"name": HOSTILE, "python": HOSTILE, "packages": {"torch": HOSTILE, "dgl": "2.3.0", HOSTILE: "1"}}


def in_the_tests(data):
    data["tests"][0].update(message=HOSTILE, graph=HOSTILE, report=HOSTILE, notes=[HOSTILE])
    data["tests"].append({"id": f"{HOSTILE}[cpu-fp32-full]", "outcome": "not_run", "message": HOSTILE})
    data.update(started=HOSTILE, hardware={HOSTILE: HOSTILE})


@pytest.mark.parametrize(
    "change",
    [
        in_the_stack,
        in_the_tests,
        lambda data: data["stack"]["packages"].update(torch="9" * 4500),
        lambda data: data.update(error=HOSTILE),
        lambda data: data.update(selection=[HOSTILE, f"shard={HOSTILE}"]),
        lambda data: data.update(format=HOSTILE),
        lambda data: data["tests"][0].update(outcome=HOSTILE),
    ],
)
def test_text_stays_text(checkout, change):
    file = changed(checkout, "hostile.json", change)
    commands = [
        ("gate", file, file),
        ("known", file),
        ("run", file),
        ("merge", file, "--out", "merged.json"),
        ("report", file, "--previous", SAMPLE, "--out", "site"),
    ]
    printed = "\n".join(done.stdout + done.stderr for done in (checkout.gnnrepro(*words) for words in commands))
    assert not [line for line in printed.splitlines() if re.match(r"\s*(PASS: forged|::)|.*##\[", line)]
    pages = "".join(path.read_text(encoding="utf-8") for path in checkout.scratch.glob("site/**/*.html"))
    assert not set(printed + pages) & set("\x1b\x07\x9b\u2028")


def test_a_key_that_appears_twice_is_refused(checkout):
    twice = SAMPLE.read_text().replace('"outcome": "failed"', '"outcome": "failed", "outcome": "passed"')
    (checkout.scratch / "twice.json").write_text(twice)
    done = checkout.gate("twice.json", "twice.json")
    assert done.returncode == 2 and "twice.json: the key 'outcome' appears twice" in done.stderr


def test_a_run_of_no_named_suite_is_no_pass(checkout):
    file = changed(checkout, "nameless.json", lambda data: data.pop("suite"))
    assert (checkout.gate(SAMPLE, SAMPLE).returncode, checkout.gate(file, file).returncode) == (0, 3)
