"""`kerf profile` on programs whose GPU work is known."""

import importlib.util
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import BIN, ROOT, kerf, needs_gpu, parse_report

pytestmark = needs_gpu
TRACED = BIN / "traced-program"
PROGRAMS = ROOT / "tests" / "capture" / "programs"
MPIRUN = shutil.which("mpirun")


def needs_modules(*names):
    missing = [name for name in names if not importlib.util.find_spec(name)]
    return pytest.mark.skipif(bool(missing), reason=f"no {', '.join(missing)}")


def profile(*program, options=(), status=0):
    result = kerf("profile", "--trace", "out", *options, "--", *program, status=status)
    return parse_report(Path("out/diagnosis.json").read_text()), result


def kernels_of(report):
    return {kernel["name"]: kernel for kernel in report["kernels"]}


def counts_of(report):
    return {name: kernel["count"] for name, kernel in kernels_of(report).items()}


def test_known_work_is_all_there():
    report, result = profile(TRACED, "known_work")
    assert counts_of(report) == {
        "with_stack": 1,
        "with_shared": 1,
        "in_thread": 100,
        "in_graph": 50,
    }
    transfers = report["timelines"][0]["transfers"]
    assert [transfers[way]["bytes"] for way in ("h2d", "d2h", "d2d")] == [1 << 20, 1 << 19, 1 << 18]
    assert [transfers[way]["pageable_share"] for way in ("h2d", "d2h")] == [1, 0]
    assert not any(report["health"].values())
    assert report["peak_device_bytes"] == 1 << 20
    assert {r["path"]: r["count"] for r in report["ranges"]} == {"work": 1, "worker": 4}
    for name, registers, local_bytes, occupancy in map(str.split, result.stdout.splitlines()):
        kernel = kernels_of(report)[name]
        assert kernel["registers"] == max(int(registers), 16)
        assert kernel["local_bytes"] == int(local_bytes)
        assert kernel["occupancy"]["theoretical"] == pytest.approx(float(occupancy), abs=1e-6)


@pytest.mark.parametrize("options", [["--profiler-api"], ["--range", "part"]])
def test_only_the_chosen_part_is_diagnosed(options):
    report, _ = profile(TRACED, "parts", options=options)
    assert counts_of(report) == {"empty": 14}
    assert report["timelines"][0]["idle_ns"] < 100e6
    assert not any(report["health"].values())


@pytest.mark.parametrize("options", [[], ["--profiler-api"], ["--range", "part"]])
def test_each_kernel_has_one_launch_call(options):
    profile(TRACED, "parts", options=options)
    events = json.loads(kerf("export", "out", "-o", "-").stdout)["traceEvents"]
    kernels = [event for event in events if event.get("cat") == "kernel"]
    launches = [event for event in events if "LaunchKernel" in event.get("name", "")]
    assert len(launches) == len(kernels) >= 14


def test_work_queued_before_the_part_is_not_idle_time():
    report, _ = profile(TRACED, "backlog", options=["--range", "part"])
    assert report["timelines"][0]["idle_ns"] < 20e6


def test_delay_and_duration_bound_the_trace():
    report, _ = profile(TRACED, "thinks", options=["--delay", "0.4", "--duration", "0.4"])
    assert 0 < counts_of(report)["spin"] <= 20
    assert report["timelines"][0]["span_ns"] < 0.45e9


def test_a_killed_program_leaves_a_cut_trace():
    report, _ = profile(TRACED, "killed", status=-signal.SIGKILL)
    assert report["health"]["cut"]
    assert counts_of(report)["spin"] > 100


def test_a_fork_neither_hangs_nor_repeats_records():
    assert counts_of(profile(TRACED, "forks")[0]) == {"empty": 7}


def test_no_gpu_work_is_not_called_a_failure():
    _, result = profile(TRACED, "no_work")
    assert "no GPU work" in result.stderr
    assert "could not" not in result.stderr


def test_many_launches_lose_nothing_in_flat_memory():
    report, result = profile(TRACED, "launches", 300_000)
    assert counts_of(report) == {"empty": 300_000}
    assert not any(report["health"].values())
    peaks_kb = [int(line) for line in result.stdout.split()]
    assert peaks_kb[-1] - peaks_kb[4] < 5_000


def test_counters_are_right_and_change_no_result():
    report, result = profile(TRACED, "counted", options=["--counters", "--launches", "2"])
    assert result.stdout == "total 120, host writes lost 0\n"
    if "not permitted" in result.stderr:
        pytest.skip("counters are not permitted")
    kernels, count = kernels_of(report), 1 << 26
    added = {"add_one", "add_one_together"}
    assert set(kernels) == {"axpy<double>", "axpy<float>", "with_stack", *added, "empty"}
    double = kernels["axpy<double>"]["counters"]
    assert (double["launches"], double["fp64_flops"], double["fp32_flops"]) == (2, 2 * count, 0)
    assert double["dram_read_bytes"] == pytest.approx(16 * count, rel=0.03)
    assert double["dram_write_bytes"] == pytest.approx(8 * count, rel=0.05)
    assert (double["active_lanes"], double["local_memory_bytes"]) == (32, 0)
    assert kernels["axpy<float>"]["counters"]["fp32_flops"] == 2 * count
    assert kernels["with_stack"]["counters"]["local_memory_bytes"] >= 1024 * 128 * 800
    assert 0.5 < kernels["axpy<double>"]["occupancy"]["achieved"] <= 1
    assert any("Collectives" in note for note in report["notes"])


def test_a_graph_replay_has_nothing_to_find():
    report, _ = profile(TRACED, "graph")
    assert counts_of(report) == {"spin": 4000}
    assert [finding for finding in report["findings"] if finding["saving_ns"]] == []


@pytest.mark.parametrize("options", [[], ["--counters", "--kernel", "vector", "--launches", "9"]])
def test_kernels_keep_their_names_when_modules_are_reloaded(options):
    report, result = profile(BIN / "replanning", options=options)
    if "not permitted" in result.stderr:
        pytest.skip("counters are not permitted")
    assert len(report["kernels"]) >= 2
    assert all(kernel["count"] % 3 == 0 for kernel in report["kernels"])
    assert all(kernel["local_bytes"] is not None for kernel in report["kernels"])


def assert_first_finding(report, finding, where=""):
    assert report["findings"][0]["id"] == finding
    assert where in report["findings"][0]["where"]
    assert not any(report["health"].values())


def test_the_function_that_computes_is_named():
    assert_first_finding(profile(TRACED, "thinks")[0], "host_work", "think_on_the_host")


@pytest.mark.skipif(not (BIN / "fortran-frames").exists(), reason="built without gfortran")
def test_the_fortran_subroutine_that_writes_is_named():
    assert_first_finding(profile(BIN / "fortran-frames")[0], "host_work", "write_frame")


@needs_modules("torch")
def test_a_slow_loader_is_named():
    report, _ = profile(sys.executable, PROGRAMS / "torch_slow_loader.py")
    assert_first_finding(report, "host_work", "load_batch")


@needs_modules("jax")
def test_tiny_steps_are_bound_by_launches():
    report, _ = profile(sys.executable, PROGRAMS / "jax_tiny_steps.py")
    assert_first_finding(report, "launch_bound")


@needs_modules("cupy")
def test_a_round_trip_is_found():
    report, _ = profile(sys.executable, PROGRAMS / "cupy_round_trip.py")
    assert_first_finding(report, "round_trip")


@needs_modules("cupy", "mpi4py")
@pytest.mark.skipif(not MPIRUN, reason="no mpirun")
def test_an_overloaded_rank_is_named():
    environment = os.environ | {
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
    }
    rank = [BIN / "kerf", "profile", "--trace", "out", "--", sys.executable]
    command = [MPIRUN, "-n", "4", *rank, PROGRAMS / "uneven_ranks.py"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert (result.returncode, result.stderr.count("Saved ")) == (0, 1), result.stderr
    report = parse_report(Path("out/diagnosis.json").read_text())
    assert sorted(timeline["rank"] for timeline in report["timelines"]) == [0, 1, 2, 3]
    assert {f["id"]: f["where"] for f in report["findings"]}["rank_imbalance"] == "rank 2"
