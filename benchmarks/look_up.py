"""How long `explain` and `known` take beside `import torch`, and how much memory a 100 MB log needs.

    python benchmarks/look_up.py [PYTHON]

PYTHON is the interpreter that imports torch: the default stack's if none is given. The commands take turns, so that
all meet the same load, and each figure is a median. Needs Linux or macOS.
"""

import compileall
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import GNNREPRO, Cost, cost_of

ROOT = Path(__file__).parents[1]
TRACEBACK = ROOT / "tests" / "tracebacks" / "prefetch_feature_requires_grad.txt"
ROUNDS = 21


def default_python() -> str:
    # In another process, since a child's peak memory starts from its parent's.
    code = "from gnnrepro.runner.stacks import sources, stack\n"
    code += "print(stack.prepare(sources.read_source('default')).python)"
    return subprocess.run([sys.executable, "-c", code], stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def write_log(path: Path, megabytes: int) -> None:
    with path.open("w") as log:
        step = 0
        while log.tell() < megabytes * 10**6:
            for _ in range(1000):
                step += 1
                log.write(f"2024-05-01 12:00:00 [rank{step % 4}] INFO step {step} loss {1 / step:.6f} lr 0.001\n")
            log.write(f"train.py:12: UserWarning: step {step} was slow\n")
        log.write(TRACEBACK.read_text())


def main(python: str) -> None:
    # As pip does for an installed package, torch included. A clone has no bytecode under PYTHONDONTWRITEBYTECODE.
    compileall.compile_dir(ROOT / "src", quiet=1)
    commands = {
        "import torch": [python, "-c", "import torch"],
        "explain TRACEBACK": [*GNNREPRO, "explain", TRACEBACK],
        "explain WORDS": [*GNNREPRO, "explain", "gradient is zero after sampling"],
        "explain --stack default": [*GNNREPRO, "explain", TRACEBACK, "--stack", "default"],
        "known default": [*GNNREPRO, "known", "default"],
        "known PYTHON": [*GNNREPRO, "known", python],
    }
    rounds = [[cost_of(command) for command in commands.values()] for _ in range(ROUNDS)]
    medians = [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]
    torch = medians[0]
    for name, cost in zip(commands, medians, strict=True):
        ratios = f"{cost.wall / torch.wall:.2f} of torch's wall time, {cost.cpu / torch.cpu:.2f} of its CPU time"
        print(f"{name:24} {cost.wall:5.2f} s, {ratios}")
    with tempfile.TemporaryDirectory() as folder:
        for megabytes in (1, 100):
            write_log(Path(folder, "train.log"), megabytes)
            cost = cost_of([*GNNREPRO, "explain", Path(folder, "train.log")])
            print(f"a log of {megabytes:3} MB: {cost.wall:5.2f} s, CPU {cost.cpu:.2f} s, peak {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else default_python())
