"""The manual: its commands run, its links lead somewhere, and its examples are the real files."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from support import FIXTURES, ROOT, kerf

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"(?:<!-- (.*) -->\n)?```(\w*)\n((?:.*\n)*?)```")
COMMANDS = sorted(
    path.stem.removesuffix("_command") for path in ROOT.glob("harness/cli/*_command.cpp")
)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def kerf_commands(block):
    return [shlex.split(line, comments=True) for line in re.findall(r"^\$ kerf (.*)", block, re.M)]


@each_page
def test_commands_run_or_where_they_need_more_have_only_real_options(page):
    for folder in ("tests", "configs", "examples"):
        Path(folder).symlink_to(ROOT / folder)
    shutil.copy(FIXTURES / "torch_slow_loader.json.gz", "trace.json.gz")
    shutil.copy(FIXTURES / "v1/run.json", "h100.json")
    for marker, _, block in BLOCK.findall(page.read_text()):
        for arguments in kerf_commands(block):
            if not marker.startswith("needs "):
                kerf(*arguments)
                continue
            own = arguments[: arguments.index("--")] if "--" in arguments else arguments
            known = re.findall(r"--[\w-]+", kerf(arguments[0], "--help").stdout)
            assert {word for word in own if word.startswith("--")} <= set(known)


@each_page
def test_links_lead_to_files_and_headings(page):
    text = re.sub(r"`[^`]*`", "", BLOCK.sub("", page.read_text()))
    for file, heading in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_examples_in_the_manual_are_the_files_that_are_built():
    blocks = [block for page in PAGES for block in BLOCK.findall(page.read_text())]
    shown = {marker: text for marker, _, text in blocks if marker.startswith("examples/")}
    assert shown and shown == {name: (ROOT / name).read_text() for name in shown}


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command):
    assert re.search(rf"Examples?:\s+(.*\s)?kerf {command}\b", kerf(command, "--help").stdout)
