"""Files that a released kerf stored must open, whole, in every later one. Never edit them."""

import json
from pathlib import Path

import pytest
from support import FIXTURES, kerf, kerf_json, parse_report

V1 = FIXTURES / "v1"
REPORTS = ["run", "diagnosis", "comparison", "history"]


def holds(new, old):
    """Whether all that `old` says is in `new`, which may have gained fields."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("kind", REPORTS)
def test_a_report_of_each_kind_follows_its_schema_and_makes_a_page(kind):
    assert parse_report((V1 / f"{kind}.json").read_text())["kind"] == kind
    kerf("html", V1 / f"{kind}.json", "-o", "page.html")
    assert "NVIDIA H" in Path("page.html").read_text()


def test_a_run_report_is_read_and_written_again_with_nothing_lost():
    stored = json.loads((V1 / "run.json").read_text())
    shard = {"index": 0, "count": 1, "all_cases": [case["id"] for case in stored["cases"]]}
    Path("shard.json").write_text(json.dumps({**stored, "shard": shard}))
    again = parse_report(kerf("merge", "shard.json", "-o", "-").stdout)
    del stored["kerf_version"], stored["schema_version"]
    assert holds(again, stored)


def test_a_run_report_can_be_gated_and_tabled():
    comparison = kerf_json("compare", V1 / "run.json", V1 / "run.json", status=None)
    assert len(comparison["cases"]) == 32
    assert {case["verdict"] for case in comparison["cases"]} <= {"same", "inconclusive"}
    assert "weno/dynamic" in kerf("table", V1 / "run.json").stdout


def test_the_trace_gives_the_timeline_and_kernels_that_it_gave():
    stored = json.loads((V1 / "diagnosis.json").read_text())
    again = kerf_json("diagnose", V1 / "known_work.kerf")
    for key in ("span_ns", "busy_ns", "kernel_count", "memcpy_count", "transfers"):
        assert holds(again["timelines"][0][key], stored["timelines"][0][key])
    assert holds(again["kernels"], stored["kernels"])


@pytest.mark.parametrize("kind", REPORTS)
def test_a_report_from_a_newer_kerf_is_refused_as_such(kind):
    report = json.loads((V1 / f"{kind}.json").read_text())
    Path("new.json").write_text(json.dumps({**report, "schema_version": 999}))
    assert "newer kerf" in kerf("html", "new.json", "-o", "page.html", status=2).stderr
