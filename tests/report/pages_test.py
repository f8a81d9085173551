"""Use the pages of `run --html` and `sweep --html` in a real browser."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

ROOT = Path(__file__).resolve().parents[2]
GEMM = "traces/gemm.trace"
TRITON = ["traces/triton/gluon_tdm_gemm_b2_gfx1250.s", "@traces/triton/gemm.options"]
TOO_HIGH = ["traces/triton/gluon_tdm_gemm_wait_high_gfx1250.s", TRITON[1]]
SHORT_GEMM = [GEMM, "-D", "DEPTH=1", "-D", "STEPS=4"]
MARKUP = "=\"'</script><!--<script><img src=x onerror=alert(1)>"


def start_browser(profile: Path) -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                 "disable-background-networking", "disable-component-update",
                 "disable-dev-shm-usage", "window-size=1280,1100", f"user-data-dir={profile}",
                 *(["no-sandbox"] if os.geteuid() == 0 else [])]:
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


def line_of(path: str, text: str) -> int:
    lines = (ROOT / path).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


class Pages(unittest.TestCase):
    folder: Path
    browser: webdriver.Chrome

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.browser = cls.enterClassContext(start_browser(cls.folder / "profile"))

    def tearDown(self) -> None:
        # A script error shows here, and so does any attempt to load something.
        self.assertEqual(self.browser.get_log("browser"), [])

    def open(self, *words: object, status: int = 0) -> Any:
        """Open the command's page, and return its JSON report."""
        self.page = self.folder / "page.html"
        done = subprocess.run(
            ["build/inflight", *map(str, words), "--html", self.page, "--format", "json"],
            cwd=ROOT, capture_output=True, text=True,
            env={**os.environ, "XDG_CACHE_HOME": str(self.folder)})
        self.assertEqual(done.returncode, status, done.stderr)
        self.browser.get("about:blank")
        self.browser.get(self.page.as_uri())
        if "SCREENSHOTS" in os.environ:
            self.browser.save_screenshot(f"{os.environ['SCREENSHOTS']}/{self._testMethodName}.png")
        return json.loads(done.stdout)

    def one(self, selector: str) -> WebElement:
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector: str) -> list[str]:
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)

    def view(self) -> list[float]:
        return self.browser.execute_script("return timeline.x.domain()")

    def cycles_in_view(self) -> float:
        begin, end = self.view()
        return end - begin

    def on_first_stall(self) -> ActionChains:
        canvas = self.one("canvas")
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", canvas)
        x, y, width, height = self.browser.execute_script(
            "return timeline.boxOf(timeline.tracks.flatMap(track => track.items)"
            ".find(item => item.isStall))")
        return ActionChains(self.browser).move_to_element_with_offset(
            canvas, x + width / 2 - canvas.size["width"] / 2,
            y + height / 2 - canvas.size["height"] / 2)

    def wait_until_chosen(self, line: int) -> None:
        WebDriverWait(self.browser, 5).until(
            lambda _: self.texts("#lines .chosen > span:first-child") == [str(line)])

    def write(self, text: str) -> Path:
        (self.folder / "input").write_text(text)
        return self.folder / "input"

    def assert_says_what_the_text_does(self, *words: object, status: int = 0) -> None:
        self.open(*words, status=status)
        text = subprocess.run(["build/inflight", *map(str, words)], cwd=ROOT, capture_output=True,
                              text=True, env={**os.environ, "XDG_CACHE_HOME": str(self.folder)})
        page = " ".join(self.texts("header, section")) + " ".join(self.texts("td, th"))
        page = "".join(page.split())
        lines = [re.sub(r"^(\S+: )?note: ", "", line) for line in text.stdout.splitlines()]
        if words[0] == "sweep":  # its table has the same cells in another form
            lines = [cell for line in lines if not line.startswith("Stalls are shares")
                     for cell in re.split(r"\s\s+", line)]
        self.assertGreater(len(lines), 3)
        for line in lines:
            self.assertTrue("".join(line.lstrip("* ").split()) in page, line)

    def test_listing_shows_heat_and_links_a_wait_to_its_copies(self) -> None:
        report = self.open("run", GEMM, "-D", "DEPTH=1")
        wait = line_of(GEMM, "wait async")
        stall = sum(each["cycles"] for each in report["line_stalls"] if each["line"] == wait)
        self.assertEqual(self.texts(f"#L{wait} .stall"), [f"{stall:,}"])
        self.assertEqual(self.one(f"#L{wait} .stall").value_of_css_property("background-color"),
                         "rgba(244, 118, 79, 1)")
        self.browser.execute_script("arguments[0].click()", self.one(f"#L{wait}"))
        self.assertEqual(self.texts(".linked > span:first-child"),
                         [str(line_of(GEMM, f"copy.async {name}_ring")) for name in "ab"])

    def test_timeline_zooms_and_names_the_copy_that_a_stall_awaited(self) -> None:
        self.open("run", *SHORT_GEMM)
        self.on_first_stall().perform()
        self.assertRegex(self.one("#tooltip").text,
                         r"stall: async(.|\n)*waited for line \d+: copy.async b_ring")
        ActionChains(self.browser).click().perform()
        self.wait_until_chosen(line_of(GEMM, "wait async"))
        whole = self.cycles_in_view()
        self.one("#zoom-in").click()
        self.assertLess(self.cycles_in_view(), whole / 2)
        self.one("#zoom-all").click()
        self.assertEqual(self.cycles_in_view(), whole)

    def test_findings_stand_at_their_lines(self) -> None:
        report = self.open("run", *TOO_HIGH, status=1)
        finding = report["findings"][0]
        self.assertEqual(self.texts("#verdict"), ["hazard"])
        self.assertIn(finding["message"], "".join(self.texts(f"#L{finding['lines'][0]} ~ .error")))

    def test_a_deadlock_has_a_listing_and_no_timeline(self) -> None:
        trace = self.folder / "stuck.trace"
        trace.write_text("chip gfx1250\nsemaphore never\ntake never\n")
        self.open("run", trace, status=1)
        self.assertIn("[deadlock", self.texts("#L3 + .error")[0])
        self.assertFalse(self.one("#timeline").is_displayed())

    def test_a_long_run_is_small_and_says_what_it_left_out(self) -> None:
        report = self.open("run", *TRITON, "--grid", 8, "--arg", "3=512", "--arg", "5=65536")
        self.assertGreater(report["instructions"], 1_000_000)
        self.assertLess(self.page.stat().st_size, 10_000_000)
        self.assertRegex(" ".join(self.texts("#left-out li")),
                         r"4 workgroups.* from cycle [\d,]+ on")

    def test_a_long_listing_keeps_its_hottest_lines(self) -> None:
        trace = self.folder / "long.trace"
        trace.write_text("chip gfx1250\n" + f"compute vector, 1  # {'<' * 200}\n" * 20_000
                         + "sleep 5000\n")
        self.open("run", trace)
        self.assertLess(self.page.stat().st_size, 10_000_000)
        self.assertEqual(self.texts("#L20002 .stall"), ["5,000"])
        self.assertRegex(self.texts("#left-out li")[0], r"1[\d,]+ lines")

    def test_users_text_stays_text(self) -> None:
        trace = self.folder / "markup.trace"
        trace.write_text(f"chip gfx1250\nsleep 10  # {MARKUP}\n")
        self.open("run", trace)
        self.assertEqual(self.texts("#L2 .text"), [f"sleep 10  # {MARKUP}"])
        self.assertEqual(self.texts("img"), [])
        self.open("sweep", trace, "--vary", f"text={MARKUP},b", "--vary", "n=1,2",
                  "--set", "description={text}{n}")
        self.assertEqual(self.texts("td")[0], MARKUP)
        self.assertEqual(self.texts("img"), [])

    def test_sweep_marks_knees_stacks_stalls_and_maps_two_axes(self) -> None:
        report = self.open("sweep", GEMM, "--vary", "memory.latency=1000,2500,5000",
                           "--vary", "DEPTH=1..10")
        knees = [str(knee["value"]) for knee in report["recommendations"][:3]]
        self.assertEqual(len(set(knees)), 3)
        self.assertEqual(self.texts(".knee text"), knees)
        self.assertEqual(self.texts("#stacks .legend > span")[:2], ["working", "async"])
        cells = self.texts("#heat-map .cell")
        self.assertEqual((len(cells), cells.count("does not fit")), (30, 3))
        self.assertIn("1.00x", cells)
        before = self.one("#stacks svg").get_attribute("innerHTML")
        Select(self.one("#stacks select")).select_by_visible_text("memory.latency=5000")
        self.assertNotEqual(self.one("#stacks svg").get_attribute("innerHTML"), before)

    def test_sweep_with_no_depth_or_no_result_still_has_its_table(self) -> None:
        self.open("sweep", GEMM, "--vary", "config=gfx1250,tpu-v5e", "--baseline", GEMM)
        self.assertFalse(self.one("#curves").is_displayed())
        self.assertEqual(self.texts("tbody tr td:nth-child(5)"), ["+0.0%", "+0.0%"])
        self.open("sweep", GEMM, "--vary", "DEPTH=20,30", "--vary", "STEPS=40,50", status=3)
        self.assertEqual(len(self.texts("tr.faulty")), 4)

    def test_every_statement_of_the_text_is_on_the_page(self) -> None:
        no_barrier = self.write("chip gfx1250\nwaves 2\nbuffer t lds 2 x 64\nstore t[wave]\n"
                                "wait ds, 0\nload v0, t[1 - wave]\n")
        for words, status in [(["run", *TRITON], 0), (["run", *TOO_HIGH], 1),
                              (["run", no_barrier], 1),
                              (["run", *TOO_HIGH, "--arg", "5=128,640"], 1),
                              (["sweep", GEMM, "--vary", "DEPTH=1..3", "--grid", 2], 0)]:
            with self.subTest(words):
                self.assert_says_what_the_text_does(*words, status=status)

    def test_several_launches_show_the_figures_of_one(self) -> None:
        first = self.open("run", GEMM, "-D", "STEPS=4,8")["launches"][0]
        facts = self.texts("#facts b")
        self.assertIn(f"{first['cycles']:,} cycles", facts)
        self.assertIn(f"{first['instructions']:,}", facts)

    def test_a_sweep_is_headed_by_what_happened(self) -> None:
        self.open("sweep", GEMM, "--baseline", self.write("chip gfx1250\nsleep 1\n"),
                  "--fail-slower", 1, status=1)
        self.assertEqual(self.texts("#verdict"), ["slower"])
        self.open("sweep", GEMM, "--vary", "DEPTH=20,30", status=3)
        self.assertRegex(self.texts("h1")[0], "Sweep of (main|traces/gemm.trace)")

    def test_lines_of_mosaic_are_not_said_never_to_have_run(self) -> None:
        self.open("run", "traces/mosaic/stream_d2.mlir", "--config", "tpu-v5e", "--data", "0=4")
        self.assertNotRegex(self.one("body").text, "never r[au]n")
        self.assertIn("tpu.enqueue_dma", "".join(self.texts("#lines .text")))

    def test_an_error_links_to_its_lines_and_back_returns(self) -> None:
        cause = self.open("run", *TOO_HIGH, status=1)["causes"][0]
        wait, producer = cause["line"], cause["notes"][-1]["line"]
        for line in wait, producer:
            self.one(f"#causes a[href='#L{line}']").click()
            self.wait_until_chosen(line)
        self.browser.back()
        self.wait_until_chosen(wait)
        self.browser.get("about:blank")
        self.browser.get(f"{self.page.as_uri()}#L{producer}")
        self.wait_until_chosen(producer)

    def test_a_line_leads_to_its_stalls_and_to_its_source(self) -> None:
        self.open("run", *TRITON)
        wait = line_of(TRITON[0], "s_wait_tensorcnt 0x2")
        self.one(f"#L{wait} .stall button").click()
        self.assertIn("stall: tensor", self.one("#readout").text)
        self.assertIn("tdm.async_wait(", self.texts("#source .chosen")[0])

    def test_a_double_click_zooms_in_place_and_a_resize_keeps_that(self) -> None:
        self.open("run", *SHORT_GEMM)
        whole, mouse = self.cycles_in_view(), self.on_first_stall()
        top = self.browser.execute_script("return scrollY")
        mouse.double_click().pause(0.5).perform()
        self.assertEqual(self.browser.execute_script("return scrollY"), top)
        self.assertAlmostEqual(self.cycles_in_view(), whole / 3)
        zoomed = self.view()
        self.browser.set_window_size(1000, 900)
        self.addCleanup(self.browser.set_window_size, 1280, 1100)
        self.assertEqual(self.view(), zoomed)

    def test_the_timeline_pans_by_mouse_and_reads_by_keyboard(self) -> None:
        self.open("run", *SHORT_GEMM)
        mouse, canvas = self.on_first_stall(), self.one("canvas")
        canvas.send_keys("+", "+")
        before = self.view()[0]
        mouse.click_and_hold().move_by_offset(60, 0).release().perform()
        dragged = self.view()[0]
        self.assertLess(dragged, before)
        canvas.send_keys(Keys.ARROW_RIGHT)
        self.assertGreater(self.view()[0], dragged)
        canvas.send_keys(Keys.ARROW_DOWN, "n")
        self.assertIn("trip", self.one("#readout").text)
        canvas.send_keys(Keys.ARROW_DOWN)
        self.assertIn("wave 0", self.one("#readout").text)

    def test_copies_have_a_legend_and_the_theme_switches(self) -> None:
        self.open("run", *SHORT_GEMM)
        self.assertIn("copy.async a_ring", "".join(self.texts("#copy-legend")))
        ink = self.one("body").value_of_css_property("color")
        self.one("#theme").click()
        self.assertNotEqual(self.one("body").value_of_css_property("color"), ink)

    def test_sweep_parts_equal_knees_and_crosses_a_deadlock(self) -> None:
        trace = self.write("chip gfx1250\nparam DEPTH = 1\nparam X = 0\nsemaphore never\n"
                           "if DEPTH == 3:\n  take never\nsleep 1000 / DEPTH + X\n")
        self.open("sweep", trace, "--vary", "X=0,1", "--vary", "DEPTH=1..3", status=1)
        rings = self.browser.find_elements(By.CSS_SELECTOR, ".knee circle")
        self.assertEqual(len({ring.get_attribute("r") for ring in rings}), 2)
        self.assertEqual(len(self.texts("#curves .cross")), 2)

    def test_sweep_shows_long_labels_whole(self) -> None:
        names = [f"a_rather_long_name_for_the_kernel_{letter * 12}" for letter in "abcd"]
        self.open("sweep", GEMM, "--vary", f"name={','.join(names)}", "--set", "description={name}")
        chart = self.one("#stacks svg").rect
        labels = [label for label in self.browser.find_elements(By.CSS_SELECTOR, "#stacks text")
                  if label.text in names]
        self.assertEqual(len(labels), len(names))
        for box in (label.rect for label in labels):
            self.assertGreaterEqual(box["x"], chart["x"])
            self.assertLessEqual(box["y"] + box["height"], chart["y"] + chart["height"])


if __name__ == "__main__":
    unittest.main()
