"""Keeping one GitHub issue up to date, through the `gh` command."""

import json
from pathlib import Path

from gnnrepro.runner.processes import capture

TITLE = "Nightly matrix"
# Anyone can open an issue with that title, and only the workflow's own may be edited.
_AUTHOR = "app/github-actions"


def update_issue(body: Path, needs_attention: bool) -> str:
    """The issue is open while there is news, and closed while there is none. Returns what was done."""
    query = ["--state=all", f"--author={_AUTHOR}", f"--search={TITLE} in:title", "--json=number,title,state"]
    issue = next((found for found in json.loads(_gh("list", *query)) if found["title"] == TITLE), None)
    if issue is None:
        if not needs_attention:
            return "There is no news, and no issue."
        return "Opened " + _gh("create", f"--title={TITLE}", f"--body-file={body}").strip()
    number = str(issue["number"])
    _gh("edit", number, f"--body-file={body}")
    if needs_attention != (issue["state"] == "OPEN"):
        _gh("reopen" if needs_attention else "close", number)
    return f"Updated issue {number}, which is {'open' if needs_attention else 'closed'}."


def _gh(*arguments: str) -> str:
    return capture(["gh", "issue", *arguments], f"`gh issue {arguments[0]}` failed")
