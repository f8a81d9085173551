"""Use the pages of `run --html` and `sweep --html` in a real browser."""

import json
import os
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
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.select import Select

ROOT = Path(__file__).resolve().parents[2]
GEMM = "traces/gemm.trace"
TRITON = ["traces/triton/gluon_tdm_gemm_b2_gfx1250.s", "@traces/triton/gemm.options"]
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
        self.browser.get(self.page.as_uri())
        if "SCREENSHOTS" in os.environ:
            self.browser.save_screenshot(f"{os.environ['SCREENSHOTS']}/{self._testMethodName}.png")
        return json.loads(done.stdout)

    def one(self, selector: str) -> WebElement:
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector: str) -> list[str]:
        return self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)

    def cycles_in_view(self) -> int:
        ticks = [int(text.replace(",", "")) for text in self.texts("#ruler .tick")]
        return max(ticks) - min(ticks)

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
        self.open("run", GEMM, "-D", "DEPTH=1", "-D", "STEPS=4")
        canvas = self.one("canvas")
        in_first_stall = (200 - canvas.size["width"] // 2, 10 - canvas.size["height"] // 2)
        ActionChains(self.browser).move_to_element_with_offset(canvas, *in_first_stall).perform()
        self.assertRegex(self.one("#tooltip").text,
                         r"stall: async(.|\n)*waited for line \d+: copy.async b_ring")
        ActionChains(self.browser).click().perform()
        self.assertIn("wait async", self.texts(".chosen")[0])
        whole = self.cycles_in_view()
        self.one("#zoom-in").click()
        self.assertLess(self.cycles_in_view(), whole / 2)
        self.one("#zoom-all").click()
        self.assertEqual(self.cycles_in_view(), whole)

    def test_findings_stand_at_their_lines(self) -> None:
        report = self.open("run", "traces/triton/gluon_tdm_gemm_wait_high_gfx1250.s", TRITON[1],
                           status=1)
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


if __name__ == "__main__":
    unittest.main()
