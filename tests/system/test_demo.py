import shutil
import zipfile

import pytest
from playwright.sync_api import sync_playwright
from system.running import ROOT, record, rules_run, run, score

pytestmark = pytest.mark.slow
DATASETS = ("demo_visium", "demo_xenium", "demo_multimodal", "demo_query", "demo_hic", "demo_slides")


@pytest.mark.parametrize(
    ("analysis", "metric", "floor"),
    [
        ("demo_visium/stconvm", "ARI", 0.7),
        ("demo_xenium/mender", "NMI", 0.7),
        ("demo_multimodal/wnn", "ARI", 0.8),
        ("demo_hic/atlantic", "boundary_f1", 0.9),
        ("demo_slides/hgsurvnet", "c_index", 0.65),
    ],
)
def test_each_method_finds_the_planted_truth(demo, analysis, metric, floor):
    assert score(demo, analysis, metric) > floor


def test_a_second_run_does_nothing(demo):
    printed = run(demo)
    assert rules_run(printed) == []
    assert "Nothing to be done" in printed


def test_a_result_records_what_made_it(demo):
    made = record(demo, "demo_hic/atlantic")
    assert (made["format_version"], made["seed"], made["settings"]["bin_size"]) == (1, 0, 25000)
    assert {"demarcate", "numpy", "snakemake"} <= set(made["versions"])
    assert {"preprocess", "embed", "cluster", "evaluate"} <= {step["step"] for step in made["steps"]}


def test_snakemakes_own_report_holds_our_pages(demo):
    run(demo, "--report", "report.zip")
    assert sum(name.endswith("/report.html") for name in zipfile.ZipFile(demo / "report.zip").namelist()) >= 5


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.mark.parametrize("dataset", DATASETS)
def test_a_page_opens_from_the_index_and_needs_no_other_file(demo, browser, dataset):
    page = browser.new_context(offline=True).new_page()
    page.goto((demo / "results/index.html").as_uri())
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", errors.append)
    page.get_by_role("link", name=dataset).click()
    page.wait_for_load_state("load")
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert errors == []
    assert "This data is simulated" in page.inner_text("#result")
    widths = page.eval_on_selector_all("img", "images => images.map(image => image.naturalWidth)")
    assert len(widths) >= 3
    assert min(widths) > 200
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    links = page.eval_on_selector_all(
        "main a", "links => links.map(link => decodeURIComponent(link.pathname))"
    )
    assert [link for link in links if not (ROOT / link).is_file()] == []


@pytest.mark.parametrize("dataset", ["demo_visium", "demo_xenium", "demo_hic"])
def test_maps_can_be_zoomed(demo, browser, dataset):
    page = browser.new_page()
    page.goto((demo / "results" / dataset / "report.html").as_uri())
    frame = page.locator(".zoom").first
    before = frame.locator("img").bounding_box()["width"]
    frame.get_by_label("Zoom in").click()
    assert frame.locator("img").bounding_box()["width"] == pytest.approx(1.6 * before, rel=0.01)
