"""Every file of the site, by its path."""

from collections import Counter
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from gnnrepro.model import results
from gnnrepro.model.catalogue import Module
from gnnrepro.model.files import read_python
from gnnrepro.model.packages import describe_libraries, describe_ranges
from gnnrepro.model.plain_text import without_controls
from gnnrepro.runner.gate.verdict_output import rerun_in_suite
from gnnrepro.runner.nightly.nights import Night
from gnnrepro.runner.site import addresses, grids, text
from gnnrepro.runner.site.causes import address_of, causes_in
from gnnrepro.runner.site.overview import overview_of
from gnnrepro.runner.site.pictures import draw
from gnnrepro.runner.site.subjects import Subject, subjects_of
from gnnrepro.runner.site.timeline import timelines

INDEX = "index.html"
_STATIC = ("site.css", "filters.js", "keyboard.js")
_FILTERS = (
    *(addresses.slug, addresses.name_of, draw),
    *(text.excerpt, text.first_line, text.prose_parts, text.source_parts),
    *(describe_libraries, describe_ranges, results.describe_counts, results.reasons_not_run),
)


def render_site(
    runs: Night, previous: Night, reports: Mapping[str, Module], about: Mapping[str, str]
) -> dict[str, str]:
    """`about` describes the stacks that the matrix knows."""
    environment = _environment()
    environment.globals.update(runs=runs, about=about)

    def render(template: str, root: str = "../", **values: Any) -> str:
        return without_controls(environment.get_template(template).render(root=root, **values))

    overview, subjects = overview_of(runs, previous), subjects_of(runs, reports)
    marks = {subject.page: list(grids.stack_marks(subject, runs, overview.changed)) for subject in subjects}
    site = {name: (files(__package__) / "static" / name).read_text(encoding="utf-8") for name in _STATIC}
    for subject in subjects:
        template, values = _report_page(subject, runs) if subject.is_report else _module_page(subject, runs)
        by_stack = dict(zip(runs, marks[subject.page], strict=True))
        site[subject.page] = render(
            template, subject=subject, marks=by_stack, causes=causes_in(subject.tests), **values
        )
    for place, (name, run) in enumerate(runs.items()):
        column = [(subject, marks[subject.page][place]) for subject in subjects]
        values = {"name": name, "run": run, "column": column}
        site[addresses.page(addresses.STACKS, name)] = render("stack.html", overview=overview, **values)
    counts = {name: Counter(test.outcome for test in run.tests) for name, run in runs.items()}
    values = {
        "overview": overview,
        "subjects": subjects,
        "marks": marks,
        "counts": counts,
        "has_previous": bool(previous),
    }
    site[INDEX] = render(INDEX, root="", **values)  # Last, so that it is written after all that it links to.
    return site


def _report_page(subject: Subject, runs: Night) -> tuple[str, dict[str, Any]]:
    bug = subject.module.bug if subject.module else None
    source = read_python(subject.module.path) if subject.module else ""
    releases = timelines(bug, runs) if bug else {}
    return "report.html", {"bug": bug, "source": source, "timelines": releases, "grid": grids.cell_grid(subject, runs)}


def _module_page(subject: Subject, runs: Night) -> tuple[str, dict[str, Any]]:
    return "module.html", {"entries": grids.entry_marks(subject, runs)}


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update({function.__name__: function for function in _FILTERS})
    environment.globals.update(page=addresses.page, address_of=address_of, rerun_in_suite=rerun_in_suite, zip=zip)
    return environment
