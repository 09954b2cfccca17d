"""Files that the gate's baseline saves, and its candidate loads."""

from __future__ import annotations

import os
import tempfile
from typing import Callable


class SavedFiles:
    folder: str | None = None


def saved_file(name: str, save: Callable[[str], object]) -> str:
    """The path of what an earlier stack saved under this name. If none did, `save(path)` makes it now."""
    folder = SavedFiles.folder or tempfile.mkdtemp()
    path = os.path.join(folder, name)
    if not os.path.exists(path):
        os.makedirs(folder, exist_ok=True)
        draft = os.path.join(folder, f"{os.getpid()}-{name}")
        save(draft)
        os.replace(draft, path)
    return path
