"""The harness on a GPU, against kernels whose times, launches and bytes are known."""

import json
from pathlib import Path

import pytest
from support import BIN, kerf, kerf_json, needs_gpu

pytestmark = needs_gpu


def run(entry, *options, status=0):
    Path("c.json").write_text(json.dumps({"cases": [entry]}))
    suite = ["--suite", BIN / "known-kernels", "--processes", 1]
    report = kerf_json("run", "c.json", *suite, *options, status=status)
    assert all(Path(trace).name.endswith(".kerf") for trace in report["traces"])
    return {case["variant"]: case for case in report["cases"]}


def test_a_spin_is_timed_whole_however_it_is_launched():
    for case in run({"workload": "spin", "params": {"ns": 1_000_000}}).values():
        # The kernel waits on the GPU's own clock, so these bounds hold on any card.
        assert 1_000_000 <= case["time_ns"]["median"] < 1_100_000, case["id"]
        (kernel,) = case["kernels"]
        assert kernel["count"] == 1
        assert kernel["time_ns"] == pytest.approx(1_001_000, abs=2000)
        assert kernel["grid"] == kernel["block"] == [1, 1, 1]
        assert 0 < kernel["occupancy"]["theoretical"] <= 1
        assert case["conditions"]["min_sm_clock_mhz"] > 0


def test_a_short_kernel_on_a_stream_that_is_not_joined_is_not_missed():
    for case in run({"workload": "spin", "params": {"ns": 10_000}}, "--no-trace").values():
        assert case["time_ns"]["median"] > 10_000, case["id"]
        assert case["conditions"]["unjoined_stream"] == (case["variant"] == "unjoined_stream")


def test_gpu_faults_fail_their_own_case_and_copies_are_counted_by_direction():
    cases = run({"workload": "fault"}, "--no-counters", status=1)
    assert "launch failure" in cases["trap"]["reason"]
    assert "cannot launch a kernel" in cases["bad_launch"]["reason"]
    assert "out of memory" in cases["out_of_memory"]["reason"]
    transfers = cases["copies"]["timeline"]["transfers"]
    assert {
        way: (t["count"], t["bytes"], t["pageable_share"])
        for way, t in transfers.items()
        if way in ("h2d", "d2h")
    } == {"h2d": (1, 1_000_000, 0), "d2h": (1, 2_000_000, 1)}
    assert transfers["d2d"]["bytes"] == 500_000
    assert cases["copies"]["peak_device_bytes"] == 3_000_000


def test_a_size_that_cannot_fit_on_the_device_is_refused():
    sizes = ["--param", "nx=300000", "--param", "ny=300000"]
    error = kerf("run", "--filter", "fwave/tuned", *sizes, status=2).stderr
    assert "of device memory" in error
