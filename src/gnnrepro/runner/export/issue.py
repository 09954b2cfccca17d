"""A bug report in Markdown, from a record and from what was measured."""

import platform
import re

from gnnrepro.model.cells import cell_matches
from gnnrepro.model.packages import LIBRARIES, PYG_EXTENSIONS
from gnnrepro.model.plain_text import printable
from gnnrepro.model.results import Run
from gnnrepro.runner.export.measurement import Evidence
from gnnrepro.runner.export.subjects import Subject
from gnnrepro.runner.processes import redact


def issue_for(subject: Subject, run: Run, evidence: Evidence) -> str:
    module, bug = subject.module, subject.module.bug
    assert bug
    references = dict.fromkeys([*([] if bug.unreported else [bug.source]), *bug.related])
    notes = {
        "Workaround": bug.workaround,
        "Fix": bug.fix,
        "Earlier reports": "; ".join(references),
        "By design": "The library works as designed, and the trap is in its use." * bug.pitfall,
        "On purpose": "A release changed this by design, and the script expects the old behaviour." * bug.on_purpose,
        "Emulated": " ".join(how for cells, how in bug.emulated.items() if cell_matches(subject.cell, [cells])),
    }
    sections = {
        f"# {' '.join(module.title.split()).removesuffix('.')}": re.sub(r"(?<!\n)\n(?!\n)", " ", module.story),
        "## Versions": _fenced(_versions(subject, run)),
        "## Script": _fenced(evidence.script, "python"),
        "## Expected": _fenced(evidence.expected),
        "## Got": _fenced(redact(evidence.got)),
        "## Notes": "\n".join(f"- {label}: {text}" for label, text in notes.items() if text),
    }
    return printable("\n\n".join(f"{heading}\n\n{text}" for heading, text in sections.items())) + "\n"


def _versions(subject: Subject, run: Run) -> str:
    needed = {"torch", *subject.module.libraries_for(subject.cell)}
    needed |= {name for symptom in subject.symptoms for name in (*symptom.on, *symptom.without)}
    needed |= set(PYG_EXTENSIONS if "torch-geometric" in needed else ())
    names = [name for name in dict.fromkeys([*LIBRARIES, *sorted(needed)]) if name in needed]
    lines = [f"{name} {run.stack.packages[name]}" for name in names if name in run.stack.packages]
    absent = [name for name in names if name not in run.stack.packages]
    lines += [f"Not installed: {', '.join(absent)}"] * bool(absent)
    device = run.hardware.get("gpu", "CUDA") if subject.cell.on_gpu else "CPU"
    return "\n".join([*lines, f"Python {run.stack.python}, {platform.system()} {platform.machine()}, {device}"])


def _fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
