"""The site in a real browser: `tox -e browser`. Its name keeps it out of `pytest tests`, which needs no browser.

docs/site.md lists the environment variables, with which these tests run on real results.
"""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from gnnrepro.model.catalogue import read_bugs, read_reports
from gnnrepro.runner.site.columns import read_runs

SCATTER = "scatter_add_narrow_index"
PHONE, DESK = {"width": 360, "height": 740}, {"width": 1280, "height": 900}
ROWS = "table[aria-labelledby=reports] tr[data-words]"
# The lowest WCAG contrast of any text against what lies behind it.
CONTRAST = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((part) => part / 255)
    .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4))
    .reduce((sum, part, place) => sum + part * [0.2126, 0.7152, 0.0722][place], 0.05);
  const behind = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(node.parentElement) : colour;
  };
  const ratios = [...document.body.querySelectorAll("*")].filter((node) => node.firstChild?.data?.trim())
    .map((node) => light(getComputedStyle(node).color) / light(behind(node)));
  return [light(behind(document.body)), Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)))];
}"""


@pytest.fixture(scope="module")
def results(samples):
    return Path(os.environ.get("GNNREPRO_SITE_RESULTS") or samples / "tonight")


@pytest.fixture(scope="module")
def site(results, samples, sample_site, report_command, tmp_path_factory):
    if results.is_relative_to(samples):
        return sample_site
    folder, previous = tmp_path_factory.mktemp("site"), os.environ.get("GNNREPRO_SITE_PREVIOUS")
    done = report_command(results, "--out", folder, *(["--previous", previous] if previous else []))
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert program, "these tests need Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, site):
    """Opens a page from disk. Whatever the test does, the page must log nothing and ask nothing of the network."""
    complaints = []

    def open_page(path="index.html", root=site, **settings):
        page = browser.new_page(**{"viewport": DESK, "offline": True, **settings})
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("requestfailed", lambda request: complaints.append(request.url))
        page.goto(f"{root.as_uri()}/{path}")
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert not complaints


def shown(page):
    links = page.locator(f"{ROWS}:visible th a").all_text_contents()
    return {text.partition(" (")[0] for text in links}


def test_every_page_fits_a_phone_and_every_link_leads_somewhere(visit, site):
    page, places, links = visit(viewport=PHONE), set(), set()
    for path in site.rglob("*.html"):
        page.goto(path.as_uri())
        width, ids, addresses = page.evaluate("""() => [
            document.documentElement.scrollWidth,
            [...document.querySelectorAll("[id]")].map((node) => "#" + node.id),
            [...new Set([...document.links].map((link) => link.href.replace(/\\?[^#]*/, "")))]]""")
        assert width == PHONE["width"], path
        places.update(path.as_uri() + anchor for anchor in ["", *ids])
        links.update(address for address in addresses if not address.startswith("https://github.com/"))
    assert len(links) > len(read_reports()) and not links - places


def test_a_name_stays_on_one_line_at_a_desk(visit):
    heights = visit().locator(f"{ROWS} th a").evaluate_all("links => links.map((link) => link.offsetHeight)")
    assert max(heights) < 1.5 * min(heights)


def test_search(visit):
    page = visit()
    everything = shown(page)
    assert everything >= set(read_bugs())
    for words in ("Scatter NARROW", "torch.Tensor.scatter_add_", "pytorch#27614", "invalid gradient"):
        page.get_by_label("Search").fill(words)
        assert SCATTER in shown(page) and len(shown(page)) < len(everything) / 4, words
    page.get_by_label("Search").fill("zzz<(")
    assert (shown(page), page.locator("output").text_content()) == (set(), "Nothing matches")
    page.get_by_role("button", name="Clear").click()
    assert shown(page) == everything


def test_filters_combine_and_survive_going_back(visit):
    page = visit()
    page.select_option("[name=library]", "torch")
    page.select_option("[name=kind]", "wrong_value")
    of_torch = {name: module.bug for name, module in read_bugs().items() if module.path.parent.name == "torch"}
    right = {name for name, bug in of_torch.items() if any(each.kind == "wrong_value" for each in bug.symptoms)}
    assert shown(page) == right
    page.locator(ROWS).get_by_role("link", name=SCATTER).click()
    assert page.locator("h1").text_content().startswith(SCATTER)
    page.go_back()
    assert shown(page) == right


def test_each_stacks_column_agrees_with_its_results(visit, results):
    page = visit("index.html?outcome=known&stack=one-that-is-gone")
    for name, run in read_runs([results]).items():
        page.select_option("[name=stack]", label=name)
        worse = {test.report for test in run.tests if test.outcome in ("fixed", "failed", "crashed", "hung")}
        assert shown(page) == {test.report for test in run.tests if test.outcome == "known"} - worse - {""}, name
        assert page.locator("table[aria-labelledby=reports] thead th:visible").all_text_contents() == ["Report", name]


def test_the_keyboard_alone_reaches_a_reports_cells(visit):
    page = visit()
    page.keyboard.press("Tab")
    assert page.locator(":focus").text_content() == "Skip to the content"
    page.keyboard.type("/scatter")
    first, second = (page.locator(f"{ROWS}:visible").nth(place) for place in (0, 1))
    for _ in range(100):
        page.keyboard.press("Tab")
        if first.locator(":focus").count():
            break
    for key in ("Tab", "ArrowRight", "ArrowUp"):
        page.keyboard.press(key)
        assert (first if key == "ArrowUp" else second).locator(":focus").count() == 1
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    address = first.locator(".mark").first.get_attribute("href")
    page.keyboard.press("Enter")
    page.wait_for_url(f"**/{address}")
    assert page.locator(":target").is_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("viewport", [DESK, PHONE], ids=["desk", "phone"])
def test_text_is_legible_in_both_schemes(visit, site, scheme, viewport):
    largest_module = max((site / "modules").iterdir(), key=lambda path: path.stat().st_size)
    paths = {"index": "index.html", "report": f"reports/{SCATTER}.html", "module": f"modules/{largest_module.name}"}
    for name, path in paths.items():
        page = visit(path, color_scheme=scheme, viewport=viewport)
        background, contrast = page.evaluate(CONTRAST)
        assert (background < 0.5) == (scheme == "dark") and contrast >= 4.5, path
        if folder := os.environ.get("GNNREPRO_SITE_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{scheme}-{viewport['width']}.png"), full_page=True)


def test_outcomes_differ_without_colour(visit):
    looks = (
        visit()
        .locator(".legend .mark:not(.changed), .grid .mark")
        .evaluate_all(
            "(marks) => marks.map((it) => [it.classList[1], it.textContent[0], getComputedStyle(it).backgroundColor])"
        )
    )
    signs = {(outcome, sign) for outcome, sign, _ in looks}
    assert len(signs) == len({sign for _, sign in signs}) == 7
    assert {outcome for outcome, _, fill in looks if fill == "rgba(0, 0, 0, 0)"} == {"not_run"}


def test_the_table_needs_no_script(visit):
    page = visit(java_script_enabled=False)
    assert page.locator(ROWS).first.is_visible() and not page.locator("form").is_visible()


def test_a_change_leads_to_its_drawn_graph(visit, sample_site):
    page = visit("index.html?outcome=changed", root=sample_site)
    assert shown(page) == {SCATTER}
    page.locator("#changes").get_by_role("link", name="GCNConv").click()
    page.wait_for_url("**/modules/*#*")
    drawn = [page.locator(f"article:target svg {part}:visible").count() for part in ("circle", "path", ".isolated")]
    assert drawn == [5, 5, 1]


def test_markup_shows_as_text(visit, sample_site, markup):
    page = visit(root=sample_site)
    showing = set()
    for path in sample_site.rglob("*.html"):
        if path.stem not in read_reports() or path.stem == SCATTER:
            page.goto(path.as_uri())
            assert page.locator("img, i").count() == 0 and page.evaluate("window.ran") is None, path
            showing |= {tag for tag in ("h1", "th", "pre", "text") if page.locator(tag, has_text=markup).count()}
    assert showing == {"h1", "th", "pre", "text"}
