import random

import pytest
from gate_support import gbench, run_report, save
from support import kerf, kerf_json


def record(name, day, times, **fields):
    created = f"2026-01-{day + 1:02}T00:00:00Z"
    save(f"runs/{name}.json", run_report(times, commit=f"c{day}", created=created, **fields))


def spans(case):
    return [(c["verdict"], c["from_commit"], c["to_commit"]) for c in case["changes"]]


def test_steps_and_a_creep_are_found_in_the_order_of_dates():
    noise = random.Random(1)
    for day in range(24):
        times = {
            "flat": 100,
            "step": 100 if day < 9 else 104,
            "reverted": 120 if 4 <= day < 6 else 100,
            "creep": 100 * 1.005 ** min(max(day - 6, 0), 10),
        }
        times = {name: ns * noise.gauss(1, 0.0005) for name, ns in times.items()}
        record(f"{noise.random():.6f}", day, times)
    flat, step, reverted, creep = kerf_json("history", "runs", status=1)["cases"]
    assert spans(flat) == []
    assert spans(step) == [("slower", "c8", "c9")]
    assert spans(reverted) == [("slower", "c3", "c4"), ("faster", "c5", "c6")]
    assert reverted["verdict"] == "same"
    (change,) = creep["changes"]
    assert change["ratio"] == pytest.approx(1.005**10, abs=0.003)
    assert abs(change["from"] - 6) <= 1 and abs(change["to"] - 16) <= 1
    assert "at c9, after c8" in kerf("history", "runs", "--filter", "step", status=1).stdout
    kerf("history", "runs", "--threshold", 6)
    policy = {"accepted": [{"match": "step", "percent": 4, "base_commit": "c8"}]}
    kerf("history", "runs", "--filter", "step", "--policy", save("policy.json", policy))


def test_each_model_of_gpu_has_its_own_history():
    for day in range(8):
        record(f"h{day}", day, {"a": 100})
        record(f"a{day}", day, {"a": 300 if day < 5 else 200}, gpu="A100")
    cases = kerf_json("history", "runs")["cases"]
    assert {c["gpu"]: spans(c) for c in cases} == {"H100": [], "A100": [("faster", "c4", "c5")]}


def test_results_with_no_commit_or_date_go_by_name():
    for day in range(12):
        save(f"runs/v{day}/out.json", gbench({"a": (100 if day < 10 else 110) + day % 3 / 10}))
    assert spans(kerf_json("history", "runs", status=1)["cases"][0]) == [("slower", "v9", "v10")]


def test_strays_neither_hide_a_step_nor_raise_an_alarm():
    for day in range(20):
        times = {
            "step": 130 if day == 0 else 100 if day < 10 else 115,
            "spike": 120 if day == 7 else 100,
            "last": 120 if day == 19 else 100,
        }
        save(f"runs/{day}.json", gbench({name: ns + day % 3 / 10 for name, ns in times.items()}))
    step, spike, last = kerf_json("history", "runs", status=1)["cases"]
    assert (step["verdict"], spans(step)) == ("slower", [("slower", "9", "10")])
    assert (spike["verdict"], spans(spike)) == ("same", [])
    assert last["verdict"] == "inconclusive"
    assert "spike at 7" in kerf("history", "runs", "--filter", "spike|last", status=3).stdout
    kerf("history", "runs", "--filter", "last", status=1)


def test_a_case_that_has_failed_or_vanished_fails():
    for day in range(10):
        record(
            day, day, {"fine": 1, "broken": 1, "gone": 1} if day < 7 else {"fine": 1, "broken": 0}
        )
    cases = kerf_json("history", "runs", status=1)["cases"]
    assert [case["verdict"] for case in cases] == ["same", "failed", "missing"]
    assert cases[2]["reason"] == "last timed at c6"
    policy = save("policy.json", {"removed": [{"match": "gone"}]})
    kerf("history", "runs", "--filter", "gone", "--policy", policy)


def test_one_commit_is_no_history():
    record("only", 0, {"a": 1})
    assert "two or more" in kerf("history", "runs", status=2).stderr
    assert "cannot list" in kerf("history", "absent", status=2).stderr
