"""Results sorted by what they are about, a report or another module, and what they add up to on each stack."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from gnnrepro.model import results
from gnnrepro.model.catalogue import Module
from gnnrepro.model.record import Symptom
from gnnrepro.model.results import Result, Run, describe_counts
from gnnrepro.runner.nightly.nights import Night
from gnnrepro.runner.site.addresses import REPORTS, home_of, name_of, page
from gnnrepro.runner.site.causes import WORST_FIRST
from gnnrepro.runner.site.text import first_line

NOT_IN_RUN = "not part of this run"


@dataclass(frozen=True)
class Standing:
    """One outcome for many tests."""

    outcome: str
    detail: str
    telling: Sequence[Result] = ()  # The tests that have this outcome.

    @property
    def emulated(self) -> bool:
        return bool(self.telling) and all(test.emulated for test in self.telling)


@dataclass
class Subject:
    folder: str
    name: str
    module: Module | None = None  # Only a report has one, and only if this suite has that report.
    tests: dict[str, list[Result]] = field(default_factory=dict)  # By stack.

    @property
    def page(self) -> str:
        return page(self.folder, self.name)

    @property
    def is_report(self) -> bool:
        return self.folder == REPORTS

    @property
    def is_mistake(self) -> bool:
        return bool(self.module and self.module.is_mistake)

    @property
    def labelled(self) -> str:
        emulated = any(test.emulated for tests in self.tests.values() for test in tests)
        return self.module.labelled(emulated) if self.module else self.name

    @property
    def words(self) -> str:
        """What a search finds it by, besides its name and title."""
        tests = [test for tests in self.tests.values() for test in tests]
        texts = [first_line(test.message) for test in tests if test.kind == results.RAISED]
        if self.module and (bug := self.module.bug):
            texts += [self.module.story, bug.source, *bug.related, bug.fix, bug.workaround, *bug.apis]
            texts += map(str, bug.symptoms)
        elif not self.is_report:
            texts += map(name_of, tests)
        return " ".join(dict.fromkeys(word for text in dict.fromkeys(texts) for word in text.split()))

    def own_tests(self, stack: str) -> list[Result]:
        return [test for test in self.tests.get(stack, ()) if home_of(test) == (self.folder, self.name)]

    def standing(self, stack: str, run: Run) -> Standing:
        tests = self.tests.get(stack, [])
        if not self.is_report:
            return worst_of(tests)
        # A test that another report's bug stopped says nothing of this one.
        telling = [test for test in tests if test.outcome != results.KNOWN or test.report == self.name]
        worst = worst_of(telling)
        if worst.outcome == results.PASSED and not self._was_looked_for(worst.telling, run):
            return Standing(results.NOT_RUN, f"no test that would show it ran ({describe_counts(tests)})")
        if worst.outcome == results.NOT_RUN and len(telling) < len(tests):
            return Standing(results.NOT_RUN, "another report's bug stopped its tests")
        return worst

    def _was_looked_for(self, passed: Sequence[Result], run: Run) -> bool:
        """A workaround that passes says nothing of the bug, nor does a cell in which the bug never shows."""
        if not self.module or not self.module.bug:
            return any("workaround" not in name_of(test) for test in passed)
        labels = {name: check.xfail for name, check in self.module.checks.items()}

        def tried(symptom: Symptom) -> bool:
            return any(labels.get(name_of(test)) == symptom.label and symptom.shows_in(test.cell) for test in passed)

        predicted = [symptom for symptom in self.module.bug.symptoms if symptom.applies(run.stack.packages)]
        return all(map(tried, predicted)) and any(map(tried, self.module.bug.symptoms))


def worst_of(tests: Sequence[Result]) -> Standing:
    if not tests:
        return Standing(results.NOT_RUN, NOT_IN_RUN)
    outcome = min({test.outcome for test in tests}, key=WORST_FIRST.index)
    telling = [test for test in tests if test.outcome == outcome]
    if outcome != results.NOT_RUN:
        return Standing(outcome, describe_counts(tests), telling)
    # The lack of a GPU is the commonest reason, and the least telling.
    telling = [test for test in tests if not test.cell.on_gpu] or telling
    reason = Counter(test.message for test in telling).most_common(1)[0][0]
    return Standing(outcome, reason, [test for test in telling if test.message == reason])


def subjects_of(runs: Night, reports: Mapping[str, Module]) -> list[Subject]:
    """Every report of this suite, and whatever else the results name."""
    subjects = {(REPORTS, name): Subject(REPORTS, name, module) for name, module in reports.items()}
    for stack, run in runs.items():
        for test in run.tests:
            for key in keys_of(test):
                if key not in subjects:
                    subjects[key] = Subject(*key)
                subjects[key].tests.setdefault(stack, []).append(test)
    return [subjects[key] for key in sorted(subjects)]


def keys_of(test: Result) -> set[tuple[str, str]]:
    return {home_of(test), (REPORTS, test.report)} if test.report else {home_of(test)}
