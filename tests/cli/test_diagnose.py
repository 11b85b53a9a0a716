"""`kerf diagnose` on real traces whose answers are known."""

import json
import shutil

import pytest
from support import FIXTURES, SHARED, kerf, kerf_json, needs_shared

PUBLIC = SHARED / "data" / "public"
PLANTED = SHARED / "data" / "planted"
SLOW_LOADER = FIXTURES / "torch_slow_loader.json.gz"


def expectations(folder):
    path = folder / "expected.json"
    return json.loads(path.read_text()) if path.exists() else {}


def savings(report):
    return [
        (finding["id"], finding["where"], finding["saving_ns"] / 1e6)
        for finding in report["findings"]
        if finding["saving_ns"] is not None
    ]


@needs_shared
@pytest.mark.parametrize(
    "name",
    [
        name
        for name, known in expectations(PUBLIC).items()
        if known["format"] in ("kineto", "nsys") and known["devices"]
    ],
)
def test_totals_of_public_traces_are_exact(name):
    devices = expectations(PUBLIC)[name]["devices"]
    timelines = kerf_json("diagnose", PUBLIC / name)["timelines"]
    assert [str(timeline["device"]) for timeline in timelines] == list(devices)
    for timeline, known in zip(timelines, devices.values(), strict=True):
        for key in ("span_ns", "busy_ns", "largest_gap_ns", "kernel_sum_ns"):
            assert timeline[key] == known[key], key
        for kind in ("kernel", "memcpy", "memset"):
            assert timeline[f"{kind}_count"] == known[f"{kind}s"]
        assert timeline["idle_ns"] + timeline["unobserved_ns"] == known["idle_ns"]
        assert sum(timeline["idle_by_cause"].values()) == timeline["idle_ns"]


@needs_shared
@pytest.mark.parametrize("name", expectations(PLANTED))
def test_planted_causes_are_found_and_priced(name):
    known = expectations(PLANTED)[name]
    planted = [cause for cause in (known, known.get("second")) if cause and cause["finding"]]
    found = savings(kerf_json("diagnose", PLANTED / name, "--range", "measured"))
    assert [finding[0] for finding in found] == [cause["finding"] for cause in planted]
    for (_, where, saving), cause in zip(found, planted, strict=True):
        assert cause["where"] in (None, where.split("/")[-1])
        true = [cause["saving_ms"]] if "saving_ms" in cause else []
        if "traced_ms" in cause:
            without = cause["untraced_without_cause_ms"]
            true = [cause["untraced_ms"] - without, cause["traced_ms"] - without]
        assert not true or 0.8 * min(true) <= saving <= 1.2 * max(true)


@needs_shared
@pytest.mark.parametrize("name", ["kineto/multirank", "nsys/saxpy_mpi_2022.sqlite"])
def test_a_crowded_answer_fits_one_screen(name):
    lines = kerf("diagnose", PUBLIC / name).stdout.splitlines()
    assert len(lines) <= 45
    assert max(map(len, lines)) <= 100


@needs_shared
def test_a_folder_of_ranks_is_read_together():
    report = kerf_json("diagnose", PUBLIC / "kineto" / "multirank")
    assert [timeline["rank"] for timeline in report["timelines"]] == [0, 1]
    assert [rank["slowest"] for rank in report["ranks"]].count(True) == 1


def test_the_answer_names_the_range_that_the_gpu_waits_for():
    text = kerf("diagnose", SLOW_LOADER, "--range", "measured").stdout
    assert "1. host_work: measured/next_batch\n   Costs 112 ms, 66% of the range." in text


def test_a_range_is_found_by_the_end_of_its_path():
    report = kerf_json("diagnose", SLOW_LOADER, "--range", "measured/forward")
    assert report["timelines"][0]["kernel_count"] == 20
    assert savings(report) == []


def test_an_unknown_or_empty_range_is_refused():
    assert 'mean "forward"' in kerf("diagnose", SLOW_LOADER, "--range", "foward", status=2).stderr
    assert "no GPU work" in kerf("diagnose", SLOW_LOADER, "--range", "next_batch", status=2).stderr


def test_the_report_never_replaces_its_trace(tmp_path):
    trace = shutil.copy(SLOW_LOADER, tmp_path / "trace.gz")
    assert "is an input" in kerf("diagnose", trace, "--json", "trace.gz", status=2).stderr
    assert trace.read_bytes() == SLOW_LOADER.read_bytes()
