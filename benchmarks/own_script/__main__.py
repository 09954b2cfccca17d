"""Measures the script's part of the gate, without the suite. Needs Linux, and clones of PyG and DGL."""

import argparse
import json
import os
import resource
import tempfile
import time
from collections import Counter
from pathlib import Path

from gnnrepro.model.errors import CannotTell
from gnnrepro.runner.processes import capture
from gnnrepro.runner.script import part
from gnnrepro.runner.script.divergences import is_within
from gnnrepro.runner.stacks.sources import read_source
from gnnrepro.runner.stacks.stack import Stack, prepare
from gnnrepro.runner.suite_runs import stack_environment

from ..measuring import cost_of
from ..planted.faults import Fault
from .examples import EXAMPLES, LIGHTNING, fetch, imports_for, script_of, words_of

_ROOT = Path(__file__).parents[2]
# What the examples import, besides the libraries.
_EXTRAS = "+pytorch-lightning==2.4.0+scikit-learn"


def stack_of(text: str) -> Stack:
    name, *requirements = text.split("+")
    return prepare(read_source(name), requirements)


def compare(args: argparse.Namespace, folder: Path) -> None:
    """Each example, so many times. On equal stacks, any block is false."""
    words, stacks = Counter(), [stack_of(name) for name in dict.fromkeys([args.baseline, args.candidate])]
    with part.launched(imports_for(args.examples, "lightning" in args.baseline), stacks) as launchers:
        for name in (name for name in args.examples for _ in range(args.tries)):
            try:
                found = part.compare(script_of(name, folder), launchers[0], launchers[-1])
            except CannotTell as error:
                found = part.ScriptPart(doubts=[str(error)])
            is_whole = found.compared.get("outputs") and found.compared.get("gradients")
            word = "block" if found.findings else "pass" if is_whole and not found.doubts + found.flaky else "unsure"
            words[word] += 1
            print(
                f"{name}: {word}",
                *(f"{found.compared.get(kind, 0)} {kind}" for kind in ("outputs", "gradients")),
                sep=", ",
            )
            for finding in found.findings + found.flaky:
                print("   ", finding.summary, *filter(None, finding.details.values()), sep="\n      ")
            for line in found.doubts + found.untested:
                print("   ", line)
    print(dict(words))


def draw(args: argparse.Namespace, folder: Path) -> None:
    stack, examples = stack_of(args.baseline), {name: words_of(name) for name in args.examples if name != LIGHTNING}
    paths = os.pathsep.join(map(str, (_ROOT, _ROOT / "src")))
    env = stack_environment(stack) | {"PYTHONPATH": paths, "DGLBACKEND": "pytorch"}
    words = [str(args.draw.resolve()), str(args.seed), str(args.count), json.dumps(examples)]
    capture([stack.python, "-m", "benchmarks.own_script.drawing", *words], "cannot draw", env=env, cwd=folder)


def planted(args: argparse.Namespace, folder: Path) -> None:
    drawn, stack, planted_file = json.loads(args.draw.read_text()), stack_of(args.baseline), folder.parent / "fault"
    imports, counts = imports_for(args.examples, True), Counter()
    with part.launched(imports, [stack]) as (baseline,):
        os.environ["PLANTED_FAULT"] = str(planted_file)
        with part.launched(imports, [stack]) as (candidate,):
            for each in drawn["faults"]:
                fault = Fault(**each["fault"])
                path = Path(drawn["site"], fault.file)
                planted_file.write_text(json.dumps([str(path), fault.planted_in(path.read_text())]))
                findings = part.compare(script_of(fault.witness, folder), baseline, candidate, 60).findings
                how = _how_named(findings[0].fields, each["within"]) if findings else "missed"
                counts[fault.change, how] += 1
                if how != "exactly":
                    print(f"{how}: {fault.witness}, {fault.place}, run within {each['within']}")
                    print(
                        f"  - {fault.before.strip()}\n  + {fault.after.strip()}",
                        *(f.summary for f in findings),
                        sep="\n  ",
                    )
    for (change, how), count in sorted(counts.items()):
        print(f"{change:9} {how:12} {count:3}")


def _how_named(fields: dict, within: list[str]) -> str:
    """`within` has the innermost modules in which the faulty line ran. One that none ran changes an input."""
    if "submodule" not in fields:
        return "as a crash"
    named = fields.get("made_by", fields["submodule"])
    if within == ["backward"]:  # Autograd does not say for which module it runs a line.
        return "as a gradient" if fields["differs"] == "gradient" else "wrongly"
    if named in within or ("" in within and (fields["differs"] == "input" or fields["model"] == "loss")):
        return "exactly"
    return "its layer" if named and any(is_within(path, named) for path in within) else "wrongly"


def speed(args: argparse.Namespace, folder: Path) -> None:
    """Against the script's own time to its third step, on the baseline. Each process is started anew."""
    stacks = [stack_of(args.baseline), stack_of(args.candidate)]
    env = stack_environment(stacks[0]) | {"DGLBACKEND": "pytorch"}
    for name in args.examples:
        own = cost_of([stacks[0].python, "three_steps.py", *words_of(name)], cwd=folder, env=env, stderr=-3)
        for label, imports in (("importing once", imports_for([name], False)), ("importing for each run", [])):
            started, cpu = time.perf_counter(), _cpu_seconds()
            with part.launched(imports, stacks) as (baseline, candidate):
                found = part.compare(script_of(name, folder), baseline, candidate)
            wall, cpu = time.perf_counter() - started, _cpu_seconds() - cpu
            word = "block" if found.findings else "pass"
            ratios = f"{cpu / own.cpu:.1f}x its {own.cpu:.1f} CPU-seconds, {wall / own.wall:.1f}x its wall time"
            print(f"{name}, {word}, {label}: {ratios}")


def _cpu_seconds() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    measurements = {each.__name__: each for each in (compare, draw, planted, speed)}
    parser.add_argument("measurement", choices=measurements)
    parser.add_argument("--pyg", type=Path, required=True, metavar="CLONE")
    parser.add_argument("--dgl", type=Path, required=True, metavar="CLONE")
    parser.add_argument("--baseline", default=f"default{_EXTRAS}", help="a stack, with a + before each requirement")
    parser.add_argument("--candidate", default=f"default{_EXTRAS}")
    parser.add_argument("--examples", nargs="+", default=[*EXAMPLES, LIGHTNING], choices=[*EXAMPLES, LIGHTNING])
    parser.add_argument("--tries", type=int, default=1)
    parser.add_argument(
        "--draw", type=Path, default=Path("draw.json"), help="it quotes upstream, so it is not committed"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=60)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="examples-") as scratch:
        fetch(Path(scratch, "project"), {"pyg": args.pyg, "dgl": args.dgl})
        measurements[args.measurement](args, Path(scratch, "project"))


main()
