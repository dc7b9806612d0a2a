"""Opens reports in headless Chromium."""

import json
import re
import shutil

import pytest

import fastmeta
from fastmeta.demo import TEXT
from fastmeta.report import writing

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-pings"]
TABS = ("Mappings", "Concept graph", "Idioms", "Charts")
IMAGE = "<img src=x onerror=window.ran=1>"
HOSTILE = f"</script><script>window.ran=1</script><!--<script> {IMAGE} &amp; {{{{ 7*7 }}}} 😀𝒳😀"


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a report. The test fails if the page then logs anything, opens a dialog or asks for another file."""
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 900})
    page, problems, requests, opened = context.new_page(), [], [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda problem: problems.append(problem))
    page.on("request", lambda request: requests.append(request.url))

    def open_report(path):
        opened.append(path.as_uri())
        page.goto(opened[-1])
        return page

    yield open_report
    context.close()
    assert not problems and requests == opened


@pytest.fixture(scope="module")
def sample_report(tmp_path_factory):
    lines = TEXT.read_text("utf-8").splitlines()
    records = [{"text": line, "party": "Green" if at < 4 else "Blue"} for at, line in enumerate(lines)]
    return fastmeta.write_report(records, tmp_path_factory.mktemp("report") / "r.html", by=["party", "file"])


def open_tab(page, name):
    tab = page.get_by_role("link", name=name)
    tab.click()
    expect(tab).to_have_attribute("aria-current", "true")


def column(page, number):
    return page.locator(f".choices td:nth-child({number})").all_text_contents()


def test_a_mapping_opens_onto_its_words_by_keyboard(visit, sample_report):
    page = visit(sample_report)
    expect(page.locator("header")).to_contain_text("automatic candidates")
    page.get_by_role("searchbox").fill("FUEL resent")
    expect(page.locator(".ribbon")).to_have_count(1)
    name = page.locator(".detail h2").text_content()
    page.get_by_role("searchbox").fill("")
    page.get_by_role("button", name=f"{name}:").press("Enter")
    expect(page.locator(".detail .chip")).to_contain_text(["fuel resentment"])
    expect(page.locator("mark.source")).to_have_text("fuelled")
    expect(page.locator("mark.target")).to_have_text("resentment")

    source = name.split(" is ")[1]
    page.get_by_role("button", name=f"All mappings from {source}").press("Space")
    expect(page.locator(".domain.source")).to_have_count(1)
    page.keyboard.press("Enter")
    assert page.locator(".domain.source").count() > 5


def test_a_noun_is_shown_with_the_model_s_clusters(visit, sample_report):
    page, model = visit(sample_report), fastmeta.load_model()
    open_tab(page, "Concept graph")
    page.get_by_role("searchbox").fill("Fire")
    for level in (1, 4):
        clusters = model.clusters(level)[: model.graph_size]
        fellows = {model.nouns[at] for at in (clusters == clusters[model.find_noun("fire")]).nonzero()[0]} - {"fire"}
        rung = page.locator(".ladder li").nth(level - 1)
        for more in rung.locator(".link").all():
            more.click()
        assert set(rung.locator(".chip").all_text_contents()) == fellows
    neighbour = rung.locator(".chip").first.text_content()
    rung.locator(".chip").first.click()
    expect(page.locator(".detail h2")).to_have_text(neighbour)
    page.get_by_role("searchbox").fill(model.nouns[-1])
    expect(page.locator(".detail")).to_contain_text("too rare for the graph")
    page.get_by_role("searchbox").fill("constructorz")
    expect(page.locator("main")).to_contain_text("no such noun")


def test_idioms_are_sorted_searched_and_concorded(visit, sample_report):
    page = visit(sample_report)
    open_tab(page, "Idioms")
    page.get_by_role("button", name=re.compile("^Idiom")).press("Enter")
    ascending = column(page, 1)
    assert len(ascending) > 4 and ascending == sorted(ascending)
    page.keyboard.press("Enter")
    assert column(page, 1) == ascending[::-1]
    page.get_by_role("button", name="last straw", exact=True).click()
    expect(page.locator(".concordance mark")).to_have_text(["last straw"] * 2)
    expect(page.get_by_text("texts:4")).to_be_hidden()
    page.locator(".concordance li", has_text="ferry").press("Enter")
    expect(page.get_by_text("texts:4")).to_be_visible()
    page.get_by_role("searchbox").fill("icebe")
    assert column(page, 1) == ["tip of the iceberg"]
    page.get_by_role("searchbox").fill("(.*")
    expect(page.locator("main")).to_contain_text("Nothing matches")


def test_charts_give_rates_per_million_words(visit, sample_report):
    page = visit(sample_report)
    open_tab(page, "Idioms")
    page.get_by_role("button", name="Chart").click()
    expect(page.locator(".detail h2")).to_have_text("last straw")
    rows = [row.locator("td").all_text_contents() for row in page.locator(".detail tbody tr").all()]
    assert [(row[0], row[2]) for row in rows] == [("Blue", "1"), ("Green", "1")]
    assert all(rate == f"{1e6 / int(words):,.0f}" for _, rate, _, words in rows)
    widths = [bar.bounding_box()["width"] for bar in page.locator(".bar .meter span").all()]
    assert widths[0] / widths[1] == pytest.approx(int(rows[1][3]) / int(rows[0][3]), rel=0.02)
    page.get_by_role("combobox").nth(1).select_option("file")
    expect(page.locator(".detail")).to_contain_text("only one file")


def test_hostile_text_stays_text(visit, tmp_path):
    corpus, metaphor = tmp_path / f"{IMAGE}😀.jsonl", f"See {HOSTILE}, the news has fuelled resentment in {IMAGE} us"
    before_idiom = f"See {IMAGE} </script> 😀𝒳😀 and it was the proverbial "
    texts = [metaphor, f"{before_idiom}last straw"]
    corpus.write_text("".join(json.dumps({"text": text, IMAGE: HOSTILE}) + "\n" for text in texts))
    path = fastmeta.write_report(
        corpus, tmp_path / "r.html", by=IMAGE, title=f"</title>{HOSTILE}", domains={HOSTILE: ["resentment"]}
    )
    page = visit(path)
    shown = {
        "Mappings": {
            "h1": f"</title>{HOSTILE}",
            "h2 .target": HOSTILE.upper(),
            ".sentences p": metaphor,
            "mark.source": "fuelled",
            "mark.target": "resentment",
            "cite": f"{corpus.name}:1",
        },
        "Idioms": {".concordance .left": before_idiom, "mark": "last straw"},
        "Charts": {".detail th >> nth=0": IMAGE, ".detail td >> nth=0": HOSTILE},
    }
    for tab, texts in shown.items():
        open_tab(page, tab)
        assert {selector: page.locator(selector).text_content() for selector in texts} == texts
        assert page.evaluate("[window.ran, document.scripts.length, document.images.length]") == [None, 2, 0]


def test_the_policy_stops_any_other_script(browser, sample_report):
    page = browser.new_page(offline=True)
    page.goto(sample_report.as_uri())
    page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))")
    assert page.evaluate("window.ran") is None
    page.close()


def test_empty_views_say_why(visit, tmp_path):
    page = visit(fastmeta.write_report(["Hello."], tmp_path / "empty.html"))
    for tab, words in {"Mappings": "No metaphors", "Idioms": "No idioms", "Charts": "no findings"}.items():
        open_tab(page, tab)
        expect(page.locator("main")).to_contain_text(words)


def test_polish_gets_idioms_and_no_english_metaphors(visit, tmp_path):
    texts = ["To był przysłowiowy gwóźdź do trumny.", "The news has fuelled resentment."]
    page = visit(fastmeta.write_report(texts, tmp_path / "r.html", lang="pl"))
    page.get_by_role("searchbox").fill("gwozdz")
    assert column(page, 1) == ["gwóźdź do trumny"]
    for tab in TABS[:2]:
        open_tab(page, tab)
        expect(page.locator("main")).to_contain_text("the ready model is English")


def test_100_000_findings_make_a_bounded_page(visit, tmp_path, monkeypatch):
    row = next(iter(fastmeta.find_metaphors(["The news has fuelled resentment."])))

    def finding(at):
        source, target = ("FIRE", "ANGER") if at % 5 == 0 else (f"S{at % 211}", f"T{at % 101}")
        names = {"mapping": f"{target} is {source}", "source": source, "target": target, "predicate": f"p{at % 499}"}
        return row | names | {"line": at}

    monkeypatch.setattr(writing, "find_metaphors", lambda *_, **__: MadeUpFindings(map(finding, range(100_000))))
    page = visit(fastmeta.write_report([row["sentence"]], tmp_path / "r.html"))
    assert (tmp_path / "r.html").stat().st_size < 10e6
    expect(page.locator("#totals")).to_contain_text("100,000")
    page.get_by_role("combobox").select_option("Count")
    expect(page.locator(".detail")).to_contain_text("20,000 findings")
    page.get_by_role("button", name="Next").first.click()
    expect(page.get_by_role("status").first).to_have_text("27–52 of 21,312")
    page.get_by_role("searchbox").fill("s210 t100")
    expect(page.locator(".detail h2")).to_have_text("T100 is S210")
    page.get_by_role("searchbox").fill("")
    for tab in TABS:
        open_tab(page, tab)
        assert page.locator("*").count() < 1000


class MadeUpFindings(list):
    """Stands in for the result of `find_metaphors`."""

    summary = None
