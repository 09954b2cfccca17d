"""Writes docs/site.png, the README's picture. It takes what `gnnrepro report` takes, less --out.

It needs the `browser` extra, and Chromium on PATH.
"""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from gnnrepro.runner.cli import main

PICTURE = Path(__file__).with_name("site.png")

if __name__ == "__main__":
    with TemporaryDirectory() as site, sync_playwright() as playwright:
        if code := main(["report", *sys.argv[1:], "--out", site]):
            sys.exit(code)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 800})
        page.goto(Path(site, "index.html").as_uri())
        page.screenshot(path=PICTURE)
    print(f"Wrote {PICTURE}")
