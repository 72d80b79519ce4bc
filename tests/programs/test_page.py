"""report.html, driven in headless Chromium with the mouse and the keyboard."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
           --disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1500,1200"""


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS.split() + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    with webdriver.Chrome(options=options, service=Service(shutil.which("chromedriver"))) as driver:
        yield driver


class Page:
    def __init__(self, ascsim, browser):
        self.ascsim, self.browser = ascsim, browser
        self.source = (ascsim.root / "tests/programs/reports/scale.asc").read_text()
        self.name = "scale.asc"

    def open(self, *options, status=0):
        self.ascsim.write(self.name, self.source)
        result = self.ascsim("run", self.name, *options, status=status)
        self.browser.get((self.ascsim.folder / "ascsim-out/report.html").as_uri())
        return result

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def value(self, expression):
        """After the next frame has been drawn."""
        return self.browser.execute_async_script(f"requestAnimationFrame(() => arguments[0]({expression}))")

    def line(self, mark):
        return self.ascsim.line_of(self.name, mark)

    def point_at(self, track, label):
        """Moves the mouse to the first such event."""
        x, y = self.value(f"""(() => {{
            const row = timeline.rows.find((row) => TRACKS[row.track] === {track!r});
            const span = row.spans.find((span) => span.label.startsWith({label!r}) && span.end > span.begin);
            const box = timeline.canvas.getBoundingClientRect();
            return [box.left + timeline.xOf((span.begin + span.end) / 2), box.top + row.top + row.height / 2];
        }})()""")
        actions = ActionChains(self.browser, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(round(x), round(y))
        return actions

    @property
    def selected_lines(self):
        return [int(cell.get_attribute("textContent")) for cell in self.all(".line.selected .number")]

    def in_window(self, selector):
        """Whether nothing covers the middle of its left edge."""
        return self.value(f"""(() => {{
            const element = document.querySelector({selector!r}), box = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(box.left + 2, box.top + box.height / 2));
        }})()""")

    @property
    def markers(self):
        return self.value("timeline.markers.map(({row, text}) => [row.core, TRACKS[row.track], text])")

    @property
    def view(self):
        return self.value("[timeline.from, timeline.to]")


@pytest.fixture
def page(ascsim, browser):
    browser.set_window_size(1500, 1200)
    yield Page(ascsim, browser)
    assert browser.get_log("browser") == []


def test_the_top_gives_the_verdict_the_time_and_the_bottleneck(page):
    result = page.open()
    assert "no findings" in page.find("#verdict").text
    assert f"{result.cycles:,} cycles" in page.find("#figures").text
    assert result.report["kernels"][0]["bottleneck"] in page.find("#bottleneck").text
    assert not page.find("#omitted").is_displayed()
    assert page.value("timeline.critical.reduce((sum, part) => sum + part.end - part.begin, 0)") == result.cycles


def test_an_event_selects_its_line_and_a_line_its_events(page):
    page.open()
    page.point_at("MTE3", "DataCopy").click().perform()
    assert page.selected_lines == [page.line("[store]")]
    assert "8,192 bytes" in page.find("#selection").text

    page.find(f"#source .line:nth-child({page.line('[compute]')}) code").click()
    assert page.value("timeline.selected.label") == "Muls"
    assert f"Line {page.line('[compute]')} has" in page.find("#selection").text


def test_keys_and_the_mouse_zoom_pan_and_step(page):
    cycles = page.open().cycles
    assert page.view == [0, cycles]
    page.point_at("MTE2", "DataCopy").click().send_keys("ww").perform()
    start, end = page.view
    assert end - start == pytest.approx(0.49 * cycles)
    page.find("#canvas").send_keys("d")
    assert page.view[0] > start
    ActionChains(page.browser, duration=0).drag_and_drop_by_offset(page.find("#canvas"), 200, 0).perform()
    assert page.view[0] < start
    page.find("#canvas").send_keys(Keys.DOWN, Keys.RIGHT, "f")
    assert page.value("TRACKS[timeline.selected.track]") == "V"
    assert page.view == [0, cycles]


def test_launches_and_cores_can_be_chosen(page):
    page.open("--", 2, 5, 3)
    Select(page.find("#launch")).select_by_index(2)
    page.all("#cores button")[3].click()
    assert page.value("[timeline.launch.number, [...new Set(timeline.rows.map((row) => row.core))]]") == [2, [3]]
    Select(page.find("#core")).select_by_visible_text("all cores")
    assert page.value("timeline.rows.length") == 5 * 4


def test_a_race_shows_on_the_timeline_in_ub_and_in_the_source(page):
    page.open("-DRACE", status=3)
    page.point_at("MTE3", "DataCopy").click().perform()
    page.find(".finding .show").click()
    markers = page.value("timeline.markers.map((marker) => [TRACKS[marker.row.track], marker.text])")
    assert markers == [["MTE2", "1 write"], ["V", "2 read"]]
    assert page.selected_lines == [page.line("[load]"), page.line("[compute]")]
    page.find("#ub .hit").click()
    assert page.selected_lines == [page.line("[buffer]")]


def test_a_vf_opens_into_lanes_with_the_barriers_bubble(page):
    page.open("-DVF", "--trace", "vf", "--", 1, 1)
    page.point_at("V", "VF").double_click().perform()
    page.point_at("control", "Reg::LocalMemBar").click().perform()
    assert page.selected_lines == [page.line("[bar]")]
    assert {"load", "execute", "store"} < set(page.value("timeline.rows.map((row) => TRACKS[row.track])"))
    page.find("#lanes").click()
    assert page.value("timeline.rows.length") == 4


def test_markup_in_source_and_paths_stays_text(page):
    markup = "</script><!--<script><img src=x onerror=alert(1)>"
    page.name = "<b>核 &amp;.asc"
    page.source = page.source.replace("[load]", markup)
    page.open()
    assert markup in page.find("#source").get_attribute("textContent")
    assert page.name in page.find("#bottleneck").text
    assert page.all("img") == []


@pytest.mark.parametrize(
    ("options", "notice"),
    [
        (["--trace-limit", 40], "stops after 40 events"),
        (["--trace", "none"], "Nothing was traced"),
        (["--", 1, 1, 600], "500 of 600 launches"),
    ],
)
def test_the_page_says_what_it_left_out(page, options, notice):
    page.open(*options)
    assert notice in page.find("#omitted").text
    assert "% busy" in page.find("#pipes").text


def test_a_run_without_a_launch_has_a_page(page):
    page.open("--", 1, 1, 0, status=1)
    assert page.find("#kernel").text == "No kernel was launched"


def test_a_barrier_carries_its_verdict_and_cost(page):
    source = page.ascsim.root / "docs/tutorial/saxpy.asc"
    sites = page.ascsim("advise", source, "-DTILE=4096", status=3).report["sync_sites"]
    page.browser.get((page.ascsim.folder / "ascsim-out/report.html").as_uri())
    assert {site["verdict"] for site in sites} == {"redundant", "too strong"}
    for site, place in zip(sites, page.all("#sync .place"), strict=True):
        assert f"{site['verdict']} {site['reason']}" in page.find("#sync").text
        place.click()
        assert page.find(".line.selected .badge").text == f"{site['verdict']}, {site['cycles']:,} cycles"


def test_the_top_leads_with_the_first_slowdown(page):
    [slowdown, *_] = page.open().launches[0]["slowdowns"]
    assert slowdown["message"] in page.find("#diagnosis").text
    assert slowdown["fix"] in page.find("#slowdowns").text
    page.find("#slowdowns .place").click()
    assert page.selected_lines == [slowdown["locations"][0]["line"]]


def test_a_step_of_a_history_selects_its_own_event(page):
    [history] = page.open("--why", f"y:{13 * 2048}").report["histories"]
    page.all("#histories .place")[1].click()
    step = history["steps"][1]
    assert page.value("[timeline.selected.label, timeline.selected.core, timeline.selected.end]") == [
        "Muls",
        1,
        step["cycle"],
    ]


@pytest.mark.parametrize("size", [(1366, 768), (700, 900)])
def test_a_link_beside_a_stall_shows_that_stall_with_its_line(page, size):
    page.browser.set_window_size(*size)
    stall = page.open().report["stalls"][0]
    link = page.find("#stalls .place")
    page.browser.execute_script("arguments[0].scrollIntoView()", link)
    link.click()
    assert page.value("[TRACKS[timeline.selected.track], timeline.selected.cause]") == [stall["pipe"], stall["cause"]]
    assert page.in_window("#canvas") and page.in_window(".line.selected .number")


def test_line_numbers_stay_while_the_source_scrolls_sideways(page):
    page.browser.set_window_size(1366, 768)
    page.open()
    page.point_at("V", "Muls").click().perform()
    assert page.value("byId('source').scrollLeft = 200, byId('source').scrollLeft") > 0
    assert page.in_window(".line.selected .number")


def test_a_deadlock_marks_its_wait_and_its_near_miss(page):
    page.open("-DDEADLOCK", status=3)
    assert [0, "V", "waits for ever"] in page.markers and [0, "MTE3", "near miss"] in page.markers
    assert page.value("timeline.onLine.size") == 0
    assert page.find(f"#source .line:nth-child({page.line('[miss]')}) .badge").text == "near miss"
    page.all(".finding .place")[1].click()
    assert page.value("timeline.selected.label").startswith("SetFlag<MTE3_V>")


def test_a_race_between_cores_marks_both(page):
    page.source = page.source.replace("y + GetBlockIdx() * tiles * kTile", "y").replace("!= 6.0f", "< 0")
    page.open(status=3)
    assert [marker[:2] for marker in sorted(page.markers)] == [[0, "MTE3"], [1, "MTE3"]]


def test_a_fix_names_its_line_and_can_be_copied(page):
    finding = page.open("-DRACE", status=3).findings[0]
    assert f"before line {finding['locations'][0]['line']} add" in page.find(".finding .fix").text
    page.find(".finding .copy").click()
    WebDriverWait(page.browser, 10).until(
        lambda _: page.find(".finding .copy").text == "Copied" or page.value("`${getSelection()}`.trim()") != ""
    )


def test_keys_work_after_a_click_and_a_change_of_core_clears_the_details(page):
    cycles = page.open().cycles
    page.point_at("MTE3", "DataCopy").click().perform()
    page.all("#cores button")[0].click()
    assert "DataCopy" not in page.find("#selection").text
    assert "ends last" in page.find("#imbalance").text
    ActionChains(page.browser).send_keys("w").perform()
    assert page.view != [0, cycles]


def test_buffers_have_a_name_and_a_size(page):
    page.open("-DBUFFERS=2")
    assert "2 × 8,192 bytes" in page.find("#ub table").text and "inputs" in page.find("#ub table").text
    assert "32,768 of" in page.find("#ub-use").text and "free" in page.find("#ub-use").text


def test_no_transfer_loses_all_its_cycles_to_other_cores(page):
    page.open("-DBUFFERS=2", "--", 16, 64)
    assert page.value("spans.some((span) => span.bytes && span.contention)")
    assert not page.value("spans.some((span) => span.contention && span.contention >= span.end - span.begin)")


def test_the_core_that_the_page_opens_on_has_all_its_vf_events(page):
    page.open("-DVF", "--trace", "vf", "--trace-limit", 12000, "--", 2, 64)
    stores = "timeline.rows.filter((row) => TRACKS[row.track] === 'store').flatMap((row) => row.spans).length"
    assert page.value(stores) == 2 * 32 * 2
    assert "Only core 0" in page.find("#omitted").text


def test_a_source_that_has_gone_leaves_the_rest_of_the_page(page):
    page.ascsim.write(page.name, page.source)
    page.ascsim("cc", page.name, "-o", "scale")
    (page.ascsim.folder / page.name).unlink()
    page.ascsim.execute("./scale")
    page.browser.get((page.ascsim.folder / "ascsim-out/report.html").as_uri())
    page.find("#stalls .place").click()
    assert "could not be read" in page.find("#source").text
    assert page.value("timeline.selected !== null")


def test_a_cube_core_is_shown_with_its_vector_cores(ascsim, browser):
    ascsim("demo", "matmul-relu", "--arch", "dav-2201", "--", "--m", "256", "--n", "256", "--k", "128")
    browser.get((ascsim.folder / "ascsim-out/report.html").as_uri())
    page = Page(ascsim, browser)
    Select(page.find("#core")).select_by_visible_text("core 1")
    labels = page.value("timeline.labels.map((label) => label.text)")
    assert labels[:7] == ["cube core 48", "AIC_S", "AIC_MTE2", "MTE1", "M", "AIC_MTE3", "FIX"]
    assert labels[7:] == [label for core in (0, 1) for label in (f"core {core}", "S", "MTE2", "V", "MTE3")]
    page.point_at("M", "Mmad").click().perform()
    assert page.value("timeline.selected.label") == "Mmad"
