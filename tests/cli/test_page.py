"""kerf html, as headless Chromium shows it."""

import importlib.util
import re
import shutil
from pathlib import Path

import pytest
from made_up import HOSTILE, accuracy, case, event, slow_host_events, write_run, write_trace
from support import FIXTURES, kerf

NEXT_FRAME = "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
IDLE_ROW_COLOUR = """
    const {canvas} = timelines[0];
    return [...canvas.getContext("2d").getImageData(canvas.width * arguments[0], 22, 1, 1).data];"""
ORANGE = [230, 159, 0, 255]


@pytest.fixture(scope="module")
def browser():
    driver = shutil.which("chromedriver")
    if not (driver and shutil.which("chromium") and importlib.util.find_spec("selenium")):
        pytest.skip("Chromium, its driver or Selenium is absent")
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service

    options = webdriver.ChromeOptions()
    # Chromium's sandbox does not start as root, which is how containers run tests.
    for flag in ["headless", "no-sandbox", "disable-gpu", "disable-dev-shm-usage"]:
        options.add_argument(f"--{flag}")
    options.add_argument("--window-size=1200,900")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service(driver), options=options) as chrome:
        yield chrome


@pytest.fixture
def open_page(browser):
    """Opens the page of some files. Afterwards it must be clean, and must also bear the dark."""

    def theme(name):
        features = [{"name": "prefers-color-scheme", "value": name}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        browser.execute_async_script(NEXT_FRAME)
        return browser.execute_script("return getComputedStyle(document.body).backgroundColor")

    def open_files(*arguments):
        kerf("html", *arguments, "-o", "page.html")
        browser.get(Path("page.html").resolve().as_uri())
        assert theme("light") == "rgb(255, 255, 255)"
        return browser

    yield open_files
    assert theme("dark") == "rgb(20, 23, 28)"
    assert browser.find_elements("tag name", "img") == []
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert browser.get_log("browser") == []


def text_of(page):
    return page.find_element("tag name", "body").text


def view_of(page):
    page.execute_async_script(NEXT_FRAME)
    return page.execute_script("return timelines[0].view")


def actions(page):
    from selenium.webdriver import ActionChains

    return ActionChains(page, duration=0)


def charts_of(page):
    """For each chart, the points of each series by its name."""
    if "built without Chart.js" in text_of(page):
        pytest.skip("kerf was built without Chart.js")
    return page.execute_script("""
        return Object.values(Chart.instances).map((chart) => Object.fromEntries(
            chart.data.datasets.map((set) => [set.label, set.data])));""")


def test_a_timeline_zooms_and_pans(open_page):
    from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

    page = open_page(write_trace("t.json", slow_host_events()))
    canvas = page.find_element("css selector", ".rows canvas")
    assert view_of(page) == [706_000, 9_986_000]
    actions(page).scroll_from_origin(ScrollOrigin.from_element(canvas), 0, -400).perform()
    start, end = view_of(page)
    assert 706_000 < start < end < start + 4_000_000
    actions(page).drag_and_drop_by_offset(canvas, -100, 0).perform()
    moved = view_of(page)
    assert moved[0] > start and moved[1] - moved[0] == pytest.approx(end - start)
    canvas.send_keys("a")
    assert view_of(page)[0] < moved[0]
    page.find_element("xpath", "//button[.='Reset']").click()
    assert view_of(page) == [706_000, 9_986_000]


def test_a_click_on_a_finding_shows_its_gap_in_the_colour_of_its_cause(open_page):
    page = open_page(write_trace("t.json", slow_host_events(HOSTILE, HOSTILE)))
    finding = page.find_element("class name", "finding")
    assert finding.text.startswith(f"host_work {HOSTILE}")
    finding.click()
    start, end = view_of(page)
    assert end - start < 2_200_000
    assert page.execute_script(IDLE_ROW_COLOUR, 0.6) == ORANGE
    canvas = page.find_element("css selector", ".rows canvas")
    to_idle_row = 30 - canvas.size["height"] // 2
    actions(page).move_to_element_with_offset(canvas, 80, to_idle_row).perform()
    assert page.find_element("class name", "tip").text.startswith(f"host_code: {HOSTILE}")
    assert page.find_element("css selector", "td").text == HOSTILE
    finding.click()
    assert view_of(page) != [start, end]


def test_spans_below_a_pixel_are_summed_exactly(open_page):
    kernels = [event("kernel", "k", 10 * i, 3) for i in range(1, 20_001)]
    page = open_page(write_trace("t.json", kernels))
    covered = "return timelines[0].lines[2].spans.covered(1000, 100_002_000)"
    assert page.execute_script(covered) == [10_000 * 3000 + 1000]


def test_a_diagnosis_report_finds_its_trace_or_says_why_it_has_no_timeline(open_page):
    kerf("diagnose", write_trace("t.json", slow_host_events()), "--json", "d.json")
    assert view_of(open_page("d.json")) == [706_000, 9_986_000]
    write_trace("t.json", slow_host_events()[4:])
    assert "no longer those" in text_of(open_page("d.json"))
    Path("t.json").unlink()
    text = text_of(open_page("d.json"))
    assert "t.json is not there" in text and "host_work" in text


def test_a_diagnosis_with_parent_kernels_keeps_its_timeline():
    events = [
        event("cuda_runtime", "cudaLaunchKernel", 1000, 5, 1),
        event("kernel", "parent", 1008, 20, 1),
        event("cuda_runtime", "cudaDeviceSynchronize", 1006, 400, 2),
    ]
    kerf("diagnose", write_trace("t.json", events), "--parent-kernel", "parent", "--json", "d.json")
    assert "No timeline is drawn" not in kerf("html", "d.json", "-o", "-").stdout


def test_a_run_has_its_table_sizes_roofline_kernels_and_transfers(open_page):
    counters = {"fp32_flops": 0, "fp64_flops": 4e9, "dram_read_bytes": 1e9, "dram_write_bytes": 1e9}
    profile = {
        "kernels": [{"name": HOSTILE, "count": 2, "time_ns": 2 * 10**6, "counters": counters}],
        "timeline": {"transfers": {"h2d": {"count": 3, "bytes": 5000, "time_ns": 1000}}},
    }
    cases = [case("fp64", 2, params={"n": 64}, **profile), case("fp64", 1, params={"n": 32})]
    cases += [case("fp32", 1, params={"n": 64}, accuracy=accuracy(3e-7)), case("fp32", 1, HOSTILE)]
    cases += [case("fp32", 2, HOSTILE, variant=HOSTILE)]
    page = open_page(write_run("r.json", cases))
    page.find_element("tag name", "summary").click()
    for shown in ["2.00x", "3.0e-07", "5.00 GB/s", f"{HOSTILE} 2 2.00 ms"]:
        assert shown in text_of(page)
    roofline, _, sizes = charts_of(page)
    assert [(p["x"], p["y"]) for p in roofline["heat fp64"]] == [(2, 4e12)]
    assert roofline["fp64 ceiling, 30.0 TFLOP/s"][1]["x"] == 10
    assert [(p["x"], p["y"]) for p in sizes["tuned fp64"]] == [(32, 1e6), (64, 2e6)]


def test_a_line_joins_only_cases_that_differ_in_size(open_page):
    settings = [{"frames": frames, "n": n} for frames in (0, 5) for n in (32, 64)]
    page = open_page(write_run("r.json", [case("fp64", 1, params=params) for params in settings]))
    assert [[p["x"] for p in chart["tuned fp64"]] for chart in charts_of(page)] == [[32, 64]] * 2
    assert "heat, frames=5" in text_of(page)


def test_no_part_of_a_page_lets_a_cpu_time_pass_for_a_gpus(open_page):
    cases = [case("fp64", 1, params={"n": n}, processor="unknown") for n in (32, 64)]
    cases += [case("fp64", 1, variant="omp", params={"n": 32}, processor="cpu")]
    page = open_page(write_run("r.json", cases))
    assert set(charts_of(page)[0]) == {"tuned (CPU or GPU) fp64", "omp (CPU) fp64"}
    assert "heat/tuned/fp64/n=32 (CPU or GPU): 1.00 ms" in text_of(page)


def test_a_command_in_a_note_keeps_its_lines(open_page):
    page = open_page(write_run("r.json", [case("fp64", 1)], notes=["Run:\nncu \\\n  PROGRAM"]))
    assert "Run:\nncu \\\nPROGRAM" in text_of(page)


def test_runs_of_one_name_are_told_apart_by_their_folders_and_no_more():
    for folder in ["before", "after"]:
        Path(folder).mkdir()
        write_run(f"{folder}/report.json", [case("fp64", 1)])
    html = kerf("html", "before", Path("after").resolve(), "-o", "-").stdout
    assert "H100 (before/report.json)" in html and "H100 (after/report.json)" in html
    assert "<h1>Run report.json" in kerf("html", "before", "-o", "-").stdout


def test_a_range_that_would_be_ignored_is_refused():
    report = write_run("r.json", [case("fp64", 1)])
    assert "only reports" in kerf("html", report, "--range", "step", "-o", "-", status=2).stderr


def test_a_comparison_shows_each_ratio_with_its_interval(open_page):
    base = write_run("base.json", [case("fp64", 2, HOSTILE), case("fp64", 1)])
    new = write_run("new.json", [case("fp64", 3, HOSTILE), case("fp64", 1)])
    kerf("compare", base, new, "--json", "c.json", status=1)
    page = open_page("c.json")
    assert HOSTILE in text_of(page)
    (slower,) = charts_of(page)[0]["slower"]
    assert slower["low"] < slower["x"] == 1.5 < slower["high"]


def test_a_threshold_is_drawn_from_the_accepted_slowdown(open_page):
    base = write_run("base.json", [case("fp64", 100)])
    new = write_run("new.json", [case("fp64", 105)])
    Path("policy.json").write_text('{"accepted": [{"match": "heat/*", "percent": 8}]}')
    kerf("compare", base, new, "--policy", "policy.json", "--json", "c.json")
    for point in charts_of(open_page("c.json"))[0]["threshold"]:
        assert point["x"] == pytest.approx(1.08 * 1.01)


def test_a_history_shows_the_trend(open_page):
    Path("runs").mkdir()
    for day in range(1, 9):
        cases = [case("fp64", 1 if day < 5 else 2, HOSTILE)]
        write_run(f"runs/{day}.json", cases, commit=f"c{day}", created=f"2026-01-0{day}T00:00:00Z")
    kerf("history", "runs", "--json", "h.json", status=None)
    (trend,) = charts_of(open_page("h.json"))
    assert [round(point["y"] / 1e6) for point in trend["level"]] == [1] * 4 + [2] * 4


def test_stored_reports_of_every_kind_open(open_page):
    reports = sorted(FIXTURES.glob("v*/*.json"))
    page = open_page(*reports, *FIXTURES.glob("v*/*.kerf"))
    assert len(page.find_elements("tag name", "h1")) > len(reports) > 0


def test_a_page_names_nothing_to_load_and_replaces_no_input():
    report = write_run("r.json", [case("fp64", 1)])
    html = kerf("html", report, write_trace("t.json", slow_host_events()), "-o", "-").stdout
    assert "default-src 'none'" in html and not re.search(r"<[^<>]*\s(src|href)=", html)
    kerf("diagnose", "t.json", "--json", "d.json")
    for output in ["d.json", "t.json"]:
        assert "is an input" in kerf("html", "d.json", "-o", output, status=2).stderr
