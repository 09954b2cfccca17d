"""Which code is the user's, and where in it we are."""

from __future__ import annotations

import os
import re
import sys
from types import FrameType

from gnnrepro.model.script_runs import Job

_INSTALLED = re.compile(r"[\\/](site|dist)-packages[\\/]")
_OURS = os.path.dirname(__file__)


class Places:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.files: dict[str, str] = {}

    def name_of(self, file: str) -> str:
        """From the project's folder, or nothing if the file is not the user's."""
        if file not in self.files:
            path = os.path.normpath(file)
            homes = ((self.job.view, self.job.folder), (self.job.project, self.job.project))  # As by `pip install -e`.
            found = [os.path.relpath(path, base) for home, base in homes if path.startswith(os.path.join(home, ""))]
            is_foreign = _INSTALLED.search(path) or path.startswith((_OURS, os.path.dirname(os.__file__)))
            self.files[file] = found[0].replace(os.sep, "/") if found and not is_foreign else ""
        return self.files[file]

    def of(self, frame: FrameType | None) -> str:
        """The user's line that led to this frame."""
        while frame and not self.name_of(frame.f_code.co_filename):
            frame = frame.f_back
        return f"{self.name_of(frame.f_code.co_filename)}:{frame.f_lineno}" if frame else ""

    def is_users_module(self, name: str) -> bool:
        folders = [folder for folder in map(os.path.abspath, sys.path) if self.name_of(os.path.join(folder, "_"))]
        stems = [os.path.join(folder, name.partition(".")[0]) for folder in folders]
        return any(os.path.isdir(stem) or os.path.exists(stem + ".py") for stem in stems)

    def mention(self, pattern: bytes) -> bool:
        """Whether any of the user's files that have run does."""
        for file in [file for file, name in self.files.items() if name and os.path.isfile(file)]:
            with open(file, "rb") as source:
                if re.search(pattern, source.read()):
                    return True
        return False

    def without_our_frames(self, traceback: str) -> str:
        frame = rf'  File "(?:{re.escape(_OURS)}[^"]*|[^"]*runpy[^"]*)", .*\n(?:    .*\n)*'
        return re.sub(frame, "", traceback).replace(os.path.join(self.job.folder, ""), "")
