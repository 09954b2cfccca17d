"""Which reports a project meets on its versions, how sure that is, and which of them deserve a person's time."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from gnnrepro.model.catalogue import Module
from gnnrepro.model.cells import CellName
from gnnrepro.model.errors import Exit
from gnnrepro.model.packages import FRAMEWORKS
from gnnrepro.model.record import SEVERITIES, Bug
from gnnrepro.runner.lookup.predictions import cells_of, predict
from gnnrepro.runner.project.conditions import Truth, any_of, in_words
from gnnrepro.runner.project.files import Place
from gnnrepro.runner.project.meetings import Meeting, meetings, symptoms_of
from gnnrepro.runner.project.reading import Reading
from gnnrepro.runner.project.silencing import is_silenced, misspelt_comments
from gnnrepro.runner.project.versions import ProjectVersions

_HALF_PRECISION = re.compile(r"(b?float16|half|autocast|GradScaler|(bf)?16-(mixed|true)|[bf][fp]16)")


@dataclass(frozen=True)
class Sighting:
    place: Place
    is_certain: bool
    is_notable: bool
    when: str
    through: Sequence[Place] = ()


@dataclass
class Finding:
    module: Module
    bug: Bug
    sightings: list[Sighting]  # The surest comes first.

    @property
    def confidence(self) -> str:
        return "certain" if self.sightings[0].is_certain else "possible"

    @property
    def severity(self) -> str:
        return self.bug.stated_or_usual_severity


@dataclass
class Scan:
    versions: ProjectVersions
    files: int
    findings: list[Finding]  # The worst comes first.
    others: int  # Reports that the selection leaves out.
    silenced: int
    warnings: list[str] = field(default_factory=list)
    doubt: str = ""  # Why nothing could be decided.

    @property
    def certain(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.confidence == "certain"]

    @property
    def exit_code(self) -> Exit:
        return Exit.FINDING if self.certain else Exit.CANNOT_TELL if self.doubt else Exit.GOOD


def scan(reading: Reading, versions: ProjectVersions, reports: Sequence[Module], everything: bool) -> Scan:
    used = {framework for frameworks in reading.uses.frameworks.values() for framework in frameworks}
    names = {*reading.uses.unresolved, *reading.strings, *(use.path.rpartition(".")[2] for use in reading.uses.all)}
    uses_half = any(map(_HALF_PRECISION.fullmatch, names))
    found, others, silenced = [], 0, 0
    for module in reports:
        bug = module.bug
        assert bug
        needed = {module.framework, *(name for symptom in bug.symptoms for name in symptom.on)} & {*FRAMEWORKS[1:]}
        if (needed and not needed & used) or all(versions.shows(each, bug.requires) is False for each in bug.symptoms):
            continue
        if bug.breaks_import and predict(module, versions.versions).applies is False:
            continue
        met = list(meetings(bug, reading))
        heard = [meeting for meeting in met if not is_silenced(module.report, meeting.at, meeting.use.at)]
        silenced += len(met) - len(heard)
        sightings = _one_for_each_place(_sightings(module, bug, heard, versions, uses_half))
        shown = [each for each in sightings if everything or each.is_notable]
        found += [Finding(module, bug, shown)] if shown else []
        others += bool(sightings and not shown)
    found.sort(key=lambda each: (each.confidence, SEVERITIES.index(each.severity), each.sightings[0].place))
    warnings = [*reading.files.unread, *versions.warnings, *misspelt_comments(reading, reports)]
    return Scan(versions, len(reading.sources), found, others, silenced, warnings, _doubt(reading, versions, used))


def _doubt(reading: Reading, versions: ProjectVersions, used: set[str]) -> str:
    if not reading.sources:
        return "It has no Python file or notebook that could be read."
    if not used:
        return "Its code uses no name of torch, DGL or PyG."
    if not any(map(versions.knows, used - {"torch"} or used)):
        return (
            "Nothing says which releases it runs on. Name them with --stack, which takes a venv or a requirements file."
        )
    return ""


def _one_for_each_place(sightings: Iterable[Sighting]) -> list[Sighting]:
    first: dict[Place, Sighting] = {}
    for each in sorted(sightings, key=lambda each: (not each.is_certain, not each.is_notable, each.place)):
        first.setdefault(each.place, each)
    return list(first.values())


def _sightings(
    module: Module, bug: Bug, met: Iterable[Meeting], versions: ProjectVersions, uses_half: bool
) -> Iterator[Sighting]:
    for meeting in met:
        shown = {each: versions.shows(each, bug.requires) for each in symptoms_of(meeting.trigger, bug)}
        cells = {each: cells_of(module, each) for each, shows in shown.items() if shows is not False}
        if not cells:
            continue
        usual = [each for each in cells if not _setting(cells[each], module)]
        in_range: Truth = any_of(shown[each] for each in usual or cells)
        anywhere = [cell for each in cells.values() for cell in each]
        is_certain = meeting.is_certain and bool(usual and in_range) and not bug.unconfirmed
        is_near = uses_half or any(cell.precision == "fp32" for cell in anywhere)
        is_notable = is_certain or bug.stated_or_usual_severity == "high" or (meeting.in_sight and is_near)
        if meeting.trigger.on_upgrade:  # One set of versions does not say which release the code was written for.
            is_certain = is_notable = False
        if (bug.breaks_import or bug.everywhere) and not predict(module, versions.versions).applies:
            is_certain = is_notable = False  # It lies in the installation, and no line of theirs makes it likelier.
        setting = "" if usual else _setting(anywhere, module)
        parts = [in_words(meeting.trigger.when), meeting.trigger.data, setting]
        parts += ["the code was written for an earlier release"] * meeting.trigger.on_upgrade
        parts += [f"it is used with {' or '.join(_last_names(meeting.trigger.beside))}"] * bool(meeting.trigger.beside)
        parts += [f"the object is a {meeting.use.path.split('.')[-2]}"] if meeting.use.is_guessed else []
        parts += [] if in_range else [f"it runs on {versions.affected(list(cells))}"]
        when = "; and ".join(filter(None, parts)) or ("always" if is_certain else "this line runs as it is read here")
        yield Sighting(meeting.at.place, is_certain, is_notable, when, [call.place for call in meeting.through])


def _last_names(apis: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(api.rpartition(".")[2] for api in apis))[:3]


def _setting(cells: Sequence[CellName], module: Module) -> str:
    """What it takes beyond float32 on a CPU, which is all that source can be taken to show."""
    precisions = dict.fromkeys(cell.precision.replace("amp", "autocast") for cell in cells)
    has_full = any(not cell.sampled for check in module.checks.values() for cell in check.cells)
    needs = {
        f"in {' or '.join(precisions)}": "fp32" not in precisions,
        "on a GPU": all(cell.on_gpu for cell in cells),
        "on sampled batches": has_full and all(cell.sampled for cell in cells),
    }
    words = [word for word, is_needed in needs.items() if is_needed]
    return f"it runs {' '.join(words)}" if words else ""
