"""The reasons for not running that code acts on. A results file holds each as its sentence."""

from __future__ import annotations

from enum import Enum


class Reason(Enum):
    ABSENT = " is absent"  # Of an API.
    NOT_INSTALLED = " is not installed"
    DOES_NOT_IMPORT = " does not import"
    TOO_OLD = " is older than the suite can test"

    def about(self, subject: str) -> str:
        return subject + self.value

    def subject_in(self, sentence: str) -> str:
        """Empty if the sentence gives another reason."""
        return sentence[: -len(self.value)] if sentence.endswith(self.value) else ""
