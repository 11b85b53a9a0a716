"""kerf run on a suite: passes, faults, interruptions and where reports go."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from support import BIN, HAS_GPU, kerf, kerf_json, parse_report, wait_for

FAULTY = ["--suite", BIN / "faulty-suite", "--max-time", "0.005"]


def by_id(report):
    return {case["id"]: case for case in report["cases"]}


def test_a_case_is_checked_then_timed_in_five_processes():
    cases = by_id(kerf_json("run", *FAULTY))
    assert list(cases) == ["thirds/cpu/fp32", "thirds/cpu/fp64"]
    single = cases["thirds/cpu/fp32"]
    assert single["params"] == {"cache": "hot", "fault": "none", "n": 1000, "twice": 2000}
    assert single["check"]["error"] == pytest.approx(9.934e-9, rel=1e-3)
    assert single["accuracy"]["relative_l2"] == pytest.approx(2.98e-8, rel=1e-3)
    assert cases["thirds/cpu/fp64"]["outputs"] == {"first": 1 / 3}
    time = single["time_ns"]
    assert len(time["process_medians"]) == 5
    assert time["low"] <= time["median"] == sorted(time["process_medians"])[2] <= time["high"]
    assert single["throughput"]["flops_per_s"] == pytest.approx(1000 / time["median"] * 1e9)
    assert single["processor"] == "cpu"
    assert single["kernels"] is single["timeline"] is single["conditions"] is None


def test_each_fault_fails_its_own_case_alone():
    faults = "crash,exit,throw,memory,hang,skip,wrong,nan,none"
    options = ["--param", f"fault={faults}", "--filter", "fp64", "--timeout", 3, "--processes", 2]
    cases = {
        c["params"]["fault"]: c for c in kerf_json("run", *FAULTY, *options, status=1)["cases"]
    }
    assert {fault: (case["status"], case["reason"]) for fault, case in cases.items()} == {
        "crash": ("failed", "the suite crashed (Segmentation fault); its output ends:\nlast words"),
        "exit": ("failed", "the suite exited early"),
        "throw": ("failed", "thrown on purpose"),
        "memory": ("failed", "out of host memory"),
        "hang": ("failed", "the suite hung: no result in 3 s (--timeout)"),
        "skip": ("skipped", "not today"),
        "wrong": ("failed", "wrong answer: the error is 0.667, and 1e-06 is allowed"),
        "nan": ("failed", "wrong answer: it holds a NaN or an infinity, or has the wrong length"),
        "none": ("ok", None),
    }
    assert len(cases["wrong"]["time_ns"]["process_medians"]) == 2
    assert cases["nan"]["check"]["error"] is cases["crash"]["time_ns"] is None


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_is_cut_off_leaves_a_report_that_can_be_resumed(how):
    arguments = [*FAULTY, "--param", "fault=none,stall", "--processes", "2", "--resume", "r.json"]
    run = subprocess.Popen(
        [BIN / "kerf", "run", *arguments],
        env={**os.environ, "KERF_TEST_STALL": "stalled"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    report = Path("r.json")
    wait_for(lambda: Path("stalled").exists() and report.exists())
    wait_for(lambda: len(json.loads(report.read_text())["cases"]) == 4)
    (suite,) = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
    run.send_signal(how)
    assert run.wait() == -how
    command_line = Path(f"/proc/{suite}/cmdline")
    wait_for(lambda: not command_line.exists() or not command_line.read_text())

    cut = parse_report(report.read_text())
    assert not cut["complete"]
    assert all(case["check"]["passed"] for case in cut["cases"])
    kerf("run", *arguments)
    whole = parse_report(report.read_text())
    assert whole["complete"]
    for before, after in zip(cut["cases"], whole["cases"], strict=True):
        kept = before["time_ns"]["process_medians"] if before["time_ns"] else []
        assert after["time_ns"]["process_medians"][: len(kept)] == kept
        assert len(after["time_ns"]["process_medians"]) == 2
    assert whole["cases"][0]["accuracy"]["values"] == 1000


def test_resuming_other_cases_is_refused_and_loses_nothing():
    kerf("run", *FAULTY, "--processes", 1, "--json", "r.json")
    before = Path("r.json").read_text()
    refusal = kerf("run", *FAULTY, "--param", "n=5", "--resume", "r.json", status=2)
    assert "it is of other cases" in refusal.stderr
    assert Path("r.json").read_text() == before


def test_each_run_saves_a_report_of_its_own_and_says_where():
    runs = [kerf("run", *FAULTY, "--processes", 1) for _ in range(2)]
    paths = {run.stderr.split("Report: ")[1].strip() for run in runs}
    assert len(paths) == 2
    assert all(parse_report(Path(path).read_text())["complete"] for path in paths)
    assert "cpu fp64" in runs[0].stdout


def test_a_report_names_no_host_or_environment():
    text = kerf("run", *FAULTY, "--processes", 1, "--json", "-", env={"SECRET": "hunter2"}).stdout
    assert "hunter2" not in text
    assert f'"{os.uname().nodename}"' not in text
    assert str(Path.cwd()) not in text


def test_the_built_in_config_runs_every_variant_in_both_precisions():
    run = kerf("run", "--processes", 1, "--max-time", 0.005, "--json", "r.json")
    assert max(map(len, run.stdout.splitlines())) <= 100
    cases = parse_report(Path("r.json").read_text())["cases"]
    variants = {
        "rk4": "cpu staged tuned",
        "weno": "cpu dynamic flat capped split tuned",
        "fwave": "cpu atomic tuned",
        "dda": "cpu host_solver cufft tuned",
    }
    assert {(c["workload"], c["variant"], c["precision"]) for c in cases} == {
        (workload, variant, precision)
        for workload, names in variants.items()
        for variant in names.split()
        for precision in ("fp32", "fp64")
    }
    for case in cases:
        if case["variant"] == "cpu" or HAS_GPU:
            assert case["status"] == "ok" and case["check"]["passed"], case
        else:
            assert (case["status"], case["skip_cause"]) == ("skipped", "no_gpu")
            assert case["time_ns"] is None and case["reason"].startswith("no GPU: ")


def test_device_cpu_leaves_the_gpu_cases_out_and_an_absent_gpu_is_an_error():
    options = ["--filter", "^rk4", "--processes", 1, "--max-time", 0.005]
    report = kerf_json("run", "--device", "cpu", *options)
    assert [case["variant"] for case in report["cases"]] == ["cpu", "cpu"]
    assert report["machine"]["gpu"] is None
    assert "--device 99: " in kerf("run", "--device", 99, *options, status=2).stderr


def test_a_suite_alone_is_a_google_benchmark_program():
    run = subprocess.run(
        [BIN / "faulty-suite", "--benchmark_format=json", "--benchmark_filter=fp32"]
        + ["--param", "fault=none,wrong", "--device", "cpu", "--max-time", "0.005"],
        capture_output=True,
    )
    assert run.returncode == 1
    right, wrong = json.loads(run.stdout)["benchmarks"]
    assert right["name"].startswith("thirds/cpu/fp32/fault=none") and right["real_time"] > 0
    assert wrong["error_message"].startswith("wrong answer")


def test_each_workload_runs_those_of_the_named_choices_that_it_has():
    options = ["--filter", "cpu/fp32", "--processes", 1, "--max-time", 0.001]

    def problems(choices):
        cases = kerf_json("run", *options, "--param", f"problem={choices}")["cases"]
        return {(c["workload"], c["params"]["problem"]) for c in cases if "problem" in c["params"]}

    assert problems("quadrants") == {("weno", "quadrants")}
    assert problems("quadrants,lake") == {("weno", "quadrants"), ("fwave", "lake")}
    refusal = kerf("run", *options, "--param", "problem=quadrants,pond", status=2).stderr
    assert all(word in refusal for word in ['"pond"', "lake", "quadrants"])


def test_list_describes_variants_and_parameters():
    text = kerf("list", "rk4").stdout
    assert "staged" in text and "trajectories" in text and "weno" not in text
    assert 'did you mean "weno"?' in kerf("list", "wneo", status=2).stderr
    assert max(map(len, kerf("list").stdout.splitlines())) <= 100


def test_a_google_benchmark_file_becomes_a_suite_by_linking_alone():
    report = kerf_json("run", "--suite", BIN / "adopted-suite", "--processes", 2, status=1)
    cases = by_id(report)
    assert list(cases) == ["fixed<a+b>/1/manual_time", "fixed<a+b>/10/manual_time", "BM_Broken"]
    slow = cases["fixed<a+b>/10/manual_time"]
    assert slow["time_ns"]["process_medians"] == pytest.approx([1e7, 1e7])
    assert slow["throughput"]["bytes_per_s"] == pytest.approx(1e5)
    assert cases["BM_Broken"]["reason"] == "no input"
    alone = subprocess.run([BIN / "adopted-suite", "--benchmark_list_tests"], capture_output=True)
    assert alone.stdout.decode().split() == list(cases)


def test_a_gpu_run_is_not_resumed_without_the_gpu():
    options = [*FAULTY, "--device", "cpu", "--resume", "r.json"]
    kerf("run", *options, "--processes", 1)
    report = json.loads(Path("r.json").read_text())
    report["machine"]["gpu"] = {"name": "H100"}
    Path("r.json").write_text(json.dumps(report))
    assert "measured on H100, and there is no GPU here" in kerf("run", *options, status=2).stderr


def test_a_suite_that_stops_starting_leaves_what_finished():
    Path("flaky").write_text(
        f'#!/bin/sh\necho >> runs\n[ $(wc -l < runs) -le 3 ] && exec {BIN}/faulty-suite "$@"'
    )
    Path("flaky").chmod(0o755)
    error = kerf("run", "--suite", "flaky", "--json", "r.json", status=2).stderr
    assert "--resume r.json" in error and "before its first case, it exited with 1" in error
    cases = parse_report(Path("r.json").read_text())["cases"]
    assert [len(case["time_ns"]["process_medians"]) for case in cases] == [1, 1]
