"""`kerf profile` around programs that use no GPU: what it must leave untouched."""

import getpass
import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from support import BIN, BUILD, FIXTURES, HAS_GPU, kerf, kerf_json, parse_report

HAS_CAPTURE = (BUILD / "lib/kerf/libkerf-capture.so").exists()
needs_capture = pytest.mark.skipif(not HAS_CAPTURE, reason="built without CUPTI")
RANGED = BIN / "ranged-program"

COUNTS_SIGNALS = """
import signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
print("ready", flush=True)
signal.sigwait([signal.SIGTERM])
sys.exit(2 if signal.sigtimedwait([signal.SIGTERM], 0.5) else 1)
"""


def start(*program, env=None):
    return subprocess.Popen(
        [BIN / "kerf", "profile", "--trace", "out", "--", *program],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, **(env or {})},
        start_new_session=True,
    )


@needs_capture
def test_input_output_arguments_and_status_pass_through():
    process = start("sh", "-c", 'cat; echo "$@"; exit 7', "sh", "[1,2]", "--", "--help")
    output, errors = process.communicate("typed\n")
    assert (output, process.returncode) == ("typed\n[1,2] -- --help\n", 7)
    assert "never started CUDA" in errors


@needs_capture
def test_kerf_dies_of_the_programs_signal_after_saving_the_report():
    kerf("profile", "--trace", "out", "--", RANGED, "kill", status=-signal.SIGKILL)
    assert parse_report(Path("out/diagnosis.json").read_text())["health"]["cut"]


@needs_capture
@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["to kerf", "to the job"])
def test_a_signal_reaches_the_program_once(send):
    process = start(sys.executable, "-c", COUNTS_SIGNALS)
    assert process.stdout.readline() == "ready\n"
    send(process.pid, signal.SIGTERM)
    process.communicate()
    assert process.returncode == 1


@needs_capture
@pytest.mark.parametrize(
    "wrapper,send,number",
    [(["timeout", "60"], os.killpg, signal.SIGTERM), ([], os.kill, signal.SIGRTMIN)],
    ids=["a group of its own", "a rare signal"],
)
def test_no_signal_is_lost(wrapper, send, number):
    script = f"trap 'exit 7' {int(number)}; echo ready; while :; do sleep 0.1; done"
    process = start(*wrapper, "sh", "-c", script)
    assert process.stdout.readline() == "ready\n"
    send(process.pid, number)
    process.communicate(timeout=20)
    assert process.returncode == 7


@needs_capture
def test_a_broken_stderr_costs_neither_the_status_nor_the_report():
    reader, writer = os.pipe()
    os.close(reader)
    command = [BIN / "kerf", "profile", "--trace", "out", "--", "sh", "-c", "exit 5"]
    assert subprocess.run(command, stderr=writer).returncode == 5
    os.close(writer)
    assert parse_report(Path("out/diagnosis.json").read_text())["notes"]


@needs_capture
def test_the_command_line_reaches_the_terminal_and_not_the_report():
    as_if_traced = 'cp "$0" "$KERF_CAPTURE_FOLDER/$KERF_CAPTURE_PREFIX-1.kerf"'
    program = ["sh", "-c", as_if_traced, FIXTURES / "v1" / "known_work.kerf", "--token=abc"]
    assert "--token=abc" in kerf("profile", "--trace", "out", "--", *program).stderr
    assert "token" not in Path("out/diagnosis.json").read_text()


@needs_capture
def test_jobs_of_one_name_get_a_folder_each():
    for rank in "0101":
        kerf("profile", "--", RANGED, env={"RANK": rank, "WORLD_SIZE": "2"})
    assert [len(os.listdir(folder)) for folder in Path("kerf-results").iterdir()] == [3, 3]


@needs_capture
def test_killing_kerf_leaves_nothing_running():
    process = start("sh", "-c", "echo ready; exec sleep 60")
    assert process.stdout.readline() == "ready\n"
    process.kill()
    assert process.communicate(timeout=20)[0] == ""


@needs_capture
def test_json_on_stdout_moves_the_programs_output_aside():
    report = kerf_json("profile", "--", "echo", "hello")
    assert report["timelines"] == []


@needs_capture
def test_a_second_run_keeps_the_first_and_reads_only_its_own_traces():
    kerf("profile", "--trace", "out", "--", RANGED)
    kerf("profile", "--trace", "out", "--", "sh", "-c", 'cd /; "$0"; "$0"', RANGED)
    first = json.loads(Path("out/diagnosis.json").read_text())["traces"]
    second = json.loads(Path("out/diagnosis-2.json").read_text())["traces"]
    assert (len(first), len(second)) == (1, 2)
    assert sorted(first + second) == sorted(path.name for path in Path("out").glob("*.kerf"))


@needs_capture
@pytest.mark.parametrize(
    "rank,size",
    [
        ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
        ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
        ("RANK", "WORLD_SIZE"),
    ],
)
def test_ranks_leave_a_trace_each_and_one_answer(rank, size):
    ranks = [start(RANGED, env={rank: str(i), size: "4"}) for i in range(4)]
    errors = "".join(process.communicate()[1] for process in ranks)
    assert errors.count("Saved") == 1
    traces = json.loads(Path("out/diagnosis.json").read_text())["traces"]
    assert [name.split("-")[2] for name in traces] == ["rank0", "rank1", "rank2", "rank3"]
    assert sorted(os.listdir("out")) == sorted([*traces, "diagnosis.json"])


@needs_capture
@pytest.mark.skipif(HAS_GPU, reason="CUPTI refuses only where there is no driver")
def test_failed_tracing_spares_the_program_and_is_not_called_no_gpu_work():
    as_the_driver = "CDLL(environ['CUDA_INJECTION64_PATH']).InitializeInjection()"
    script = f"from ctypes import CDLL; from os import environ; {as_the_driver}; print('ran')"
    result = kerf("profile", "--", sys.executable, "-c", script)
    assert result.stdout == "ran\n"
    assert "could not attach to CUDA" in result.stderr
    assert "no GPU work:" not in result.stderr
    assert "no GPU work:" in kerf("profile", "--", RANGED).stderr


@needs_capture
@pytest.mark.parametrize(
    "name, env", [("ncu", {}), ("app", {"NV_COMPUTE_PROFILER_PERFWORKS_DIR": "."})]
)
def test_beside_nsight_compute_the_program_runs_untraced(name, env):
    os.symlink("/bin/sh", name)
    result = kerf("profile", "--", f"./{name}", "-c", 'echo "[$CUDA_INJECTION64_PATH]"', env=env)
    assert result.stdout == "[]\n"
    assert "Nsight Compute" in result.stderr
    assert "no GPU work" not in result.stderr


@needs_capture
def test_a_trace_tells_nothing_of_the_user():
    kerf("profile", "--trace", "out", "--", RANGED, env={"TOKEN": "hunter2hunter2"})
    for path in Path("out").iterdir():
        for private in ["hunter2", f"/{getpass.getuser()}/", os.getcwd(), str(BIN)]:
            assert private.encode() not in path.read_bytes()
        assert f'"{socket.gethostname()}"'.encode() not in path.read_bytes()


@needs_capture
def test_the_library_needs_only_libc_and_exports_only_its_hooks():
    library = BUILD / "lib/kerf/libkerf-capture.so"
    exports = subprocess.check_output(["nm", "-D", "--defined-only", "-j", library], text=True)
    assert exports.split() == ["InitializeInjection", "InitializeInjectionNvtx2"]
    headers = subprocess.check_output(["objdump", "-p", library], text=True).splitlines()
    needed = {line.split()[1].split(".")[0] for line in headers if "NEEDED" in line}
    assert {name for name in needed if not name.startswith("ld-")} <= {"libc", "libm"}


@needs_capture
@pytest.mark.parametrize(
    "arguments,message",
    [
        ([], "no program"),
        (["touch", "ran"], "follows `--`"),
        (["--ragne", "x", "--", "touch", "ran"], "unknown argument --ragne"),
        (["--", "./absent"], "cannot run absent"),
        (["--counters", "--kernel", "(", "--", "touch", "ran"], "not a regular expression"),
        (["--kernel", "axpy", "--", "touch", "ran"], "--counters"),
        (["--delay", "nan", "--", "touch", "ran"], "seconds above 0"),
        (["--trace", "/dev/null/x", "--", "touch", "ran"], "cannot create it"),
        (["--json", "absent/x.json", "--", "touch", "ran"], "cannot write there"),
    ],
)
def test_bad_usage_is_refused_before_the_program_runs(arguments, message):
    assert message in kerf("profile", *arguments, status=2).stderr
    assert not Path("ran").exists()


@pytest.mark.skipif(HAS_CAPTURE, reason="built with CUPTI")
def test_a_build_without_cupti_says_so():
    assert "no capture library" in kerf("profile", "--", "true", status=2).stderr


def test_a_stored_trace_of_format_1_opens_whole():
    report = kerf_json("diagnose", FIXTURES / "v1" / "known_work.kerf")
    (timeline,) = report["timelines"]
    assert (timeline["kernel_count"], timeline["memcpy_count"]) == (152, 3)
    assert timeline["transfers"]["h2d"]["bytes"] == 1 << 20
    assert not any(report["health"].values())
    assert {k["name"]: k["local_bytes"] for k in report["kernels"]}["with_stack"] == 800
