"""An answer that comes from a table or from measured data, and has no module in the suite."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from gnnrepro.model.catalogue import Module
from gnnrepro.model.record import Bug, Raises


@dataclass(frozen=True)
class Diagnosis:
    name: str
    title: str
    cause: str
    advice: str
    confidence: str
    why: str
    on: Mapping[str, str] = field(default_factory=lambda: {"torch": ""})
    subject: str = ""  # The name that it is about. Without one, any likely report answers better.
    unconfirmed: str = ""

    def as_report(self) -> Module:
        """So that it is checked against a stack, and shown, as any report is."""
        symptom = Raises("Exception", self.name, on=self.on)
        bug = Bug("", [symptom], self.advice, mistake=True, unconfirmed=self.unconfirmed)
        return Module(Path(self.name), self.title, self.cause, bug, (), "", {})
