"""Runs spread over several tasks, and kerf merge."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from support import BIN, kerf, kerf_json, parse_report, wait_for

RUN = ["run", "--suite", BIN / "faulty-suite", "--max-time", "0.002", "--processes", "2"]
SIZES = ["--param", "n=1,2,3,4,5"]


def shard_files(count):
    return [f"r-{index}-of-{count}.json" for index in range(count)]


def without_times(report):
    return [{**case, "time_ns": None, "throughput": None} for case in report["cases"]]


@pytest.mark.skipif(not shutil.which("mpirun"), reason="no mpirun")
def test_four_ranks_one_killed_and_resumed_merge_into_the_cases_of_a_single_run():
    cases = [*SIZES, "--param", "fault=stall"]
    # Rank 2 stalls. The shell hides its death, for which mpirun would end the others.
    rank = (
        '[ "$OMPI_COMM_WORLD_RANK" = 2 ] || exec "$@"; '
        'KERF_TEST_STALL=stalled "$@" & echo $! > pid; wait; true'
    )
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "4"]
    command = [BIN / "kerf", *RUN, *cases, "--shard", "--resume", "r.json"]
    job = subprocess.Popen([*mpirun, "sh", "-c", rank, "sh", *command])
    wait_for(lambda: Path("stalled").exists() and Path("r-2-of-4.json").exists())
    os.kill(int(Path("pid").read_text()), signal.SIGKILL)
    assert job.wait() == 0

    refusal = kerf("merge", *shard_files(4), "-o", "all.json", status=2)
    assert "shard 2/4 was cut off" in refusal.stderr
    kerf(*RUN, *cases, "--resume", "r-2-of-4.json")
    kerf("merge", *shard_files(4), "-o", "all.json")
    merged = parse_report(Path("all.json").read_text())
    assert without_times(merged) == without_times(kerf_json(*RUN, *cases))
    assert all(len(case["time_ns"]["process_medians"]) == 2 for case in merged["cases"])


def test_a_job_array_that_counts_from_one_gives_shards_from_zero():
    array = {"SLURM_ARRAY_TASK_MIN": "1", "SLURM_ARRAY_TASK_COUNT": "3"}
    kerf(*RUN, *SIZES, "--shard", "--json", "r.json", env={**array, "SLURM_ARRAY_TASK_ID": "3"})
    report = parse_report(Path("r-2-of-3.json").read_text())
    assert [case["id"] for case in report["cases"]] == [
        "thirds/cpu/fp32/n=3",
        "thirds/cpu/fp64/n=3",
    ]


def test_merge_names_what_is_missing_or_overlaps():
    files = shard_files(3)
    for index, file in enumerate(files):
        kerf(*RUN, "--shard", f"{index}/3", "--json", file)

    def refusal(*shards):
        return kerf("merge", *shards, "-o", "all.json", status=2).stderr

    assert "missing shards: 0/3, 2/3" in refusal(files[1])
    assert "overlap: both are shard 1/3" in refusal(*files, files[1])
    other = json.loads(Path(files[2]).read_text())
    Path("other.json").write_text(json.dumps({**other, "commit": "abc"}))
    assert "other.json is of commit abc" in refusal(*files[:2], "other.json")
    assert "this is an input" in kerf("merge", *files, "-o", files[0], status=2).stderr
    assert not Path("all.json").exists()
    assert len(parse_report(kerf("merge", *files, "-o", "-").stdout)["cases"]) == 2


def test_a_place_that_does_not_exist_is_refused():
    assert "they count from 0" in kerf(*RUN, "--shard", "4/4", status=2).stderr
    assert "neither Slurm nor MPI" in kerf(*RUN, "--shard", status=2).stderr
