import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from gate_support import by_id, gbench, nvbench, save
from support import BIN, kerf, kerf_json

# Logs its call, then writes results in which "noisy" swings by 3% from one process to the next.
FAKE = """#!{python} -IS
import json, re, sys
# {mark}
with open("calls", "a+") as log:
    log.write(json.dumps(sys.argv) + "\\n")
    log.seek(0)
    turn = sum(json.loads(line)[0] == sys.argv[0] for line in log)
if turn == {crash_at}:
    sys.exit("out of memory")
flags = dict(word.partition("=")[::2] for word in sys.argv)
results = {results}
wanted = flags.get("--benchmark_filter", "")
results["benchmarks"] = [row for row in results["benchmarks"] if re.search(wanted, row["name"])]
for row in results["benchmarks"]:
    if row["name"] == "noisy":
        row["real_time"] *= 1 + turn % 2 * 0.03
out = flags.get("--benchmark" "_out") or sys.argv[sys.argv.index("--json") + 1]
json.dump(results, open(out, "w"))
"""


def fake(name, results, crash_at=0):
    mark = "nv/cold/" if "devices" in results else "benchmark_out"
    text = FAKE.format(python=sys.executable, mark=mark, results=results, crash_at=crash_at)
    Path(name).write_text(text)
    Path(name).chmod(0o755)
    return name


def calls():
    return [json.loads(line) for line in Path("calls").read_text().splitlines()]


def processes(report):
    return {name: len(t["process_medians"]) for name, t in by_id(report, "new_time").items()}


def test_only_undecided_cases_get_further_runs():
    base = fake("base", gbench({"f<(1+2)>": 100, "same": 100, "noisy": 100}))
    new = fake("new", gbench({"f<(1+2)>": 102, "same": 100, "noisy": 97.5}))
    report = kerf_json("ab", base, new, "--budget", 600, "--", "[1,2]", status=1)
    assert by_id(report) == {"f<(1+2)>": "slower", "same": "same", "noisy": "same"}
    assert processes(report) == {"f<(1+2)>": 5, "same": 5, "noisy": 8}
    assert all(call[1] == "[1,2]" for call in calls())
    assert calls()[-1][-1] == "--benchmark_filter=^(noisy)$"
    order = "".join(Path(call[0]).name[0] for call in calls())
    assert {order[i : i + 4] for i in range(0, len(order), 4)} <= {"bnnb", "nbbn"}


def test_the_budget_ends_it():
    same = fake("same", gbench({"a": 100}))
    report = kerf_json("ab", same, same, "--budget", 0.001)
    assert processes(report) == {"a": 1}
    assert "--budget" in report["notes"][0]


def test_nvbench_and_saved_results():
    base, new = fake("base", nvbench({"a": 100, "b": 100})), fake("new", nvbench({"a": 103}))
    report = kerf_json("ab", base, new, "--save", "kept", status=1)
    assert by_id(report) == {"a/N=4": "slower", "b/N=4": "missing"}
    assert calls()[-1][-2:] == ["--benchmark", "a"]
    assert len(list(Path("kept/new").iterdir())) == 5
    assert "empty folder" in kerf("ab", base, new, "--save", "kept", status=2).stderr


@pytest.mark.parametrize("turn", [1, 3])
def test_a_crash_fails_the_new_build_and_refuses_the_base(turn):
    sound, crashes = fake("sound", gbench({"a": 1})), fake("crashes", gbench({"a": 1}), turn)
    assert "out of memory" in kerf("ab", sound, crashes, status=1).stdout
    Path("calls").unlink()
    assert "out of memory" in kerf("ab", crashes, sound, status=2).stderr


def test_two_configs_time_what_their_commands_print():
    for side, ms in [("base", 100), ("new", 103)]:
        time = {"printed": "took ([0-9.]+)", "unit": "ms"}
        case = {"name": "solver", "command": ["echo", f"took {ms}"], "time": time}
        save(f"{side}.json", {"cases": [case]})
    report = kerf_json("ab", "base.json", "new.json", "--save", "kept", status=1)
    assert report["cases"][0]["ratio"] == pytest.approx(1.03)
    assert kerf_json("compare", "kept/base", "kept/new", status=1)["verdict"] == "slower"


def test_two_commands_are_one_case():
    options = "--budget", 0.001, "--save", "kept"
    report = kerf_json("ab", *options, "--", "true", "--", "echo", "x", status=None)
    assert processes(kerf_json("compare", "kept/base", "kept/new", status=None)) == {"echo": 1}
    assert processes(report) == {"echo": 1}
    report = kerf_json("ab", "--", "true", "--", "sh", "-c", "echo broken; exit 3", status=1)
    assert "broken" in by_id(report, "reason")["sh"]


def test_a_real_google_benchmark_executable_takes_the_filter_of_a_second_round():
    suite = BIN / "kerf-workloads"
    sizes = (
        "--param",
        "trajectories=8",
        "--param",
        "steps=10",
        "--max-time",
        0.001,
        "--device",
        "cpu",
    )
    options = "--kind", "gbench", "--filter", "rk4/cpu/fp32", "--threshold", 1e6
    report = kerf_json("ab", suite, suite, *options, "--", *sizes)
    assert list(processes(report).values()) == [5]


def test_a_suite_runs_the_cases_of_a_config():
    case = {"workload": "rk4", "variants": ["cpu"], "params": {"trajectories": 8, "steps": 10}}
    suite, config = BIN / "kerf-workloads", save("config.json", {"cases": [case]})
    options = "--filter", "fp32", "--max-time", 0.001, "--budget", 0.001
    report = kerf_json("ab", suite, suite, config, *options, status=None)
    assert processes(report) == {"rk4/cpu/fp32/steps=10/trajectories=8": 1}


def test_bad_usage():
    assert "two builds" in kerf("ab", "true", status=2).stderr
    assert "-- BASE ARGS --" in kerf("ab", "python3 a.py", "true", status=2).stderr
    assert "--kind" in kerf("ab", "true", fake("new", gbench({})), status=2).stderr
    assert "after --" in kerf("ab", "true", "true", "input.nml", status=2).stderr


@pytest.mark.skipif(not shutil.which("cc"), reason="no C compiler")
def test_a_copied_executable_that_loads_the_new_library_is_refused():
    for folder in ("base", "new"):
        Path(folder).mkdir()
    Path("work.c").write_text("int work(void) { return 0; }")
    Path("main.c").write_text("int work(void); int main(void) { return work(); }")
    subprocess.run(["cc", "-shared", "-fPIC", "work.c", "-o", "new/libwork.so"], check=True)
    link = ["-Lnew", "-lwork", f"-Wl,-rpath,{Path('new').resolve()}"]
    subprocess.run(["cc", "main.c", "-o", "new/app", *link], check=True)
    shutil.copy("new/app", "base/app")
    assert "libwork.so" in kerf("ab", "base/app", "new/app", status=2).stderr
    options = "--allow-shared-library", "--budget", 0.001
    assert "libwork.so" in kerf_json("ab", "base/app", "new/app", *options, status=None)["notes"][0]
