"""Writes docs/catalogue.md from the records. Run it after changing one; a test fails until you do."""

from collections import Counter
from pathlib import Path

from gnnrepro.model.catalogue import Module, read_reports
from gnnrepro.model.packages import describe_ranges
from gnnrepro.model.suite import ROOT

PAGE = Path(__file__).with_name("catalogue.md")
FOLDERS = {"dgl": "DGL", "pyg": "PyG", "torch": "torch"}
# Worst first: a report is counted under the first kind that it shows.
KINDS = {"wrong_value": "Wrong value", "crash": "Crash", "hang": "Hang", "raised": "Exception"}


def kind_of(module: Module) -> str:
    shown = {symptom.kind for symptom in module.bug.symptoms}
    return next(kind for kind in KINDS if kind in shown)


def counts(modules: list[Module]) -> list[str]:
    lines = [f"| | {' | '.join(KINDS.values())} | All | Of which pitfalls |", "|---" * (len(KINDS) + 3) + "|"]
    groups = {title: [each for each in modules if each.path.parent.name == name] for name, title in FOLDERS.items()}
    for title, group in {**groups, "All": modules}.items():
        kinds = Counter(map(kind_of, group))
        figures = [*(kinds[kind] for kind in KINDS), len(group), sum(module.bug.pitfall for module in group)]
        lines.append(f"| {title} | {' | '.join(map(str, figures))} |")
    return lines


def entry(module: Module) -> list[str]:
    bug = module.bug

    def releases(measured):
        return "; ".join(f"{name} {', '.join(versions.split())}" for name, versions in measured.items())

    predicted = (
        f"{KINDS[symptom.kind].lower()} on `{describe_ranges(symptom.on)}`"
        + (f" without {', '.join(symptom.without)}" if symptom.without else "")
        + (f" in {', '.join(symptom.cells)} cells" if symptom.cells else "")
        for symptom in bug.symptoms
    )
    facts = {
        "Source": f"[{bug.source}]({bug.link})" if bug.link else bug.source,
        "Predicted": "; ".join(dict.fromkeys(predicted)),
        "Confirmed on": releases(bug.confirmed),
        "Measured clean on": releases(bug.clean),
        "Unconfirmed": bug.unconfirmed,
        "Emulated": "; ".join(f"in {cells} cells, {how}" for cells, how in bug.emulated.items()),
        "Fix": bug.fix,
        "Workaround": bug.workaround,
    }
    heading = f"### [{module.labelled()}](../{module.path.relative_to(ROOT).as_posix()})"
    return [heading, "", module.title, "", *(f"- {label}: {plain(text)}" for label, text in facts.items() if text), ""]


def plain(text: str) -> str:
    """A record's prose is not Markdown, except for what it puts in backticks."""
    parts = text.split("`")
    parts[::2] = [part.replace("*", r"\*").replace("<", r"\<").replace("__", r"\_\_") for part in parts[::2]]
    return "`".join(parts)


def page() -> str:
    modules = list(read_reports().values())
    lines = [
        "# Catalogue",
        "",
        "Written from the records by `python docs/make_catalogue.py`. A range predicts; *confirmed* and *clean* name",
        "the releases on which the module was run, on a CPU. A report counts under its worst symptom, and not at all",
        "while it is unconfirmed.",
        "",
        *counts([module for module in modules if not module.bug.unconfirmed]),
        "",
    ]
    for folder, title in FOLDERS.items():
        lines += [f"## {title}", ""]
        lines += [line for module in modules if module.path.parent.name == folder for line in entry(module)]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
