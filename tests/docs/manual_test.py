"""Holds the manual to the program. INFLIGHT names the binary."""

import json
import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

import jsonschema
import yaml

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
COMMAND = re.compile(r"^(?:\$ | {4})?(?:scripts/)?inflight (?P<words>\w+ '?(?:traces|configs)/.*)\n"
                     r"(?P<after>(?:(?!\$ |```).*\n)*)", re.MULTILINE)
NEEDS_MORE_THAN_THE_PROGRAM = re.compile(r"slurm|--build|[|>]")


def inflight(*words):
    with tempfile.TemporaryDirectory() as folder:
        for name in "traces", "configs":
            Path(folder, name).symlink_to(ROOT / name)
        return subprocess.run([os.environ["INFLIGHT"], *words], cwd=folder, text=True,
                              capture_output=True)


def schema(name):
    return json.loads((ROOT / "docs/schemas" / name).read_text())


def commands_in(page):
    """Each command on one of the project's files, and what it prints if the page shows that."""
    text = page.read_text().replace("\\\n", " ")
    for line in re.finditer(r"^", text, re.MULTILINE):
        found = COMMAND.match(text, line.start())
        if found and not NEEDS_MORE_THAN_THE_PROGRAM.search(found["words"]):
            yield found["words"], found["after"] if found[0].startswith("$") else ""


class Manual(unittest.TestCase):
    def test_commands_run_and_print_what_is_shown(self):
        commands = dict(command for page in PAGES for command in commands_in(page))
        self.assertGreater(len(commands), 10)
        for words, shown in commands.items():
            with self.subTest(words):
                result = inflight(*shlex.split(words, comments=True))
                self.assertIn(result.returncode, [0, 1, 3] if shown else [0, 1], result.stderr)
                for piece in re.split(r"\.\.\.|\n", shown):
                    self.assertIn(" ".join(piece.split()), " ".join(result.stdout.split()))

    def test_links_lead_somewhere(self):
        for page in PAGES:
            prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
            for link, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", prose):
                target = page.parent / link if link else page
                self.assertTrue(target.exists(), f"{page.name}: {link}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                    anchors = [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
                    self.assertIn(anchor, anchors, f"{page.name}: {link}")

    def test_every_flag_is_described(self):
        manual = "".join(page.read_text() for page in PAGES)
        for command in "run", "check", "fix", "sweep", "info", "trace", "config":
            for flag in re.findall(r"--[a-z][a-z-]+", inflight(command, "--help").stdout):
                self.assertTrue(flag in manual, f"{command} {flag}")

    def test_reports_follow_their_schema(self):
        gemm = "traces/triton/gluon_tdm_gemm_b2_gfx1250.s", "@traces/triton/gemm.options"
        for words in [("run", *gemm), ("check", gemm[0]), ("run", "traces/gemm_loose_wait.trace"),
                      ("check", *gemm, "--arg", "5=128,256")]:
            report = json.loads(inflight(*words, "--format", "json").stdout)
            jsonschema.validate(report, schema("report.json"))
            self.assertLessEqual(report.keys(), schema("report.json")["properties"].keys())

    def test_configs_follow_their_schema(self):
        generated = subprocess.check_output(ROOT / "scripts/config-schema", text=True)
        self.assertEqual(json.loads(generated), schema("config.json"), "run scripts/config-schema")
        for config in ROOT.glob("configs/*.yaml"):
            jsonschema.validate(yaml.safe_load(config.read_text()), schema("config.json"))
        with self.assertRaises(jsonschema.ValidationError):
            jsonschema.validate({"memory": {"latancy": 5}}, schema("config.json"))


if __name__ == "__main__":
    unittest.main()
