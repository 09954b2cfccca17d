"""Ctrl-C leaves no process behind, and no build leaves the cache unusable."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")

FINISHED = Path(__file__).parent / "samples" / "results.json"
BUILD = """
import sys, time
from gnnrepro.runner.stacks import cache

def build(folder):
    (folder / "half").touch()
    print("building", flush=True)
    time.sleep(float(sys.argv[1]))
    (folder / "half").rename(folder / "whole")
    return {}

print([path.name for path in cache.get_or_build("key", "name", build).folder.iterdir()])
"""


def wait_until(holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def as_in_a_terminal():
    os.setsid()
    for number in (signal.SIGINT, signal.SIGHUP):  # A background job, such as CI may be, ignores them.
        signal.signal(number, signal.SIG_DFL)


def start_build(checkout, seconds):
    return subprocess.Popen([sys.executable, "-c", BUILD, seconds], env=checkout.env, stdout=subprocess.PIPE, text=True)


def test_a_killed_build_is_done_again_and_two_runs_share_one(checkout):
    with start_build(checkout, "600") as killed:
        assert killed.stdout.readline() == "building\n"
        killed.kill()
    both = [start_build(checkout, "1"), start_build(checkout, "1")]
    assert sorted(process.communicate()[0] for process in both) == ["['whole']\n", "building\n['whole']\n"]
    assert "name" in checkout.gnnrepro("stacks").stdout
    assert checkout.gnnrepro("stacks", "--remove", "name").returncode == 0
    assert not list((checkout.scratch / "cache").rglob("whole"))


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM), (os.kill, signal.SIGHUP), (os.killpg, signal.SIGHUP)],
)
def test_an_interrupt_leaves_no_process_behind(checkout, send, number):
    started = checkout.scratch / "started"
    checkout.properties(
        "stuck", f"def test_it(cell):\n    open({str(started)!r}, 'w')\n    torch.hang_holding_the_gil()"
    )
    checkout.venv("first"), checkout.venv("second")
    files = [shutil.copy(FINISHED, checkout.scratch / name) for name in ("first.json", "second.json")]
    command = checkout.command("run", "first", "second", "--results", ".", "--", "-n", "2")
    with subprocess.Popen(
        command, cwd=checkout.scratch, env=checkout.command_env, preexec_fn=as_in_a_terminal, stderr=subprocess.PIPE
    ) as run:
        wait_until(started.exists)
        tree = psutil.Process(run.pid).children(recursive=True)
        send(run.pid, number)
        assert b"Traceback" not in run.communicate(timeout=60)[1]
    assert len(tree) >= 4 and run.returncode == 130
    assert [checkout.gate(file, file).returncode for file in files] == [3, 3]
    _, alive = psutil.wait_procs(tree, timeout=5)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []


@pytest.mark.parametrize("what", ["pytest", "gate"])
def test_an_earlier_answer_does_not_outlive_a_run_that_a_signal_ends(checkout, what):
    started, answer, stack = checkout.scratch / "started", checkout.scratch / "answer.json", checkout.venv()
    checkout.properties(
        "stuck", f"def test_it(cell):\n    open({str(started)!r}, 'w')\n    torch.hang_holding_the_gil()"
    )
    answer.write_text("an earlier answer")
    commands = {
        "pytest": [stack.python, "-m", "pytest", f"--results={answer}"],
        "gate": checkout.command("gate", stack, stack, "--json", answer),
    }
    with subprocess.Popen(
        commands[what], cwd=checkout.root, env=checkout.command_env, preexec_fn=as_in_a_terminal
    ) as run:
        wait_until(started.exists)
        os.killpg(run.pid, signal.SIGHUP)
    assert "It was interrupted." in answer.read_text()
