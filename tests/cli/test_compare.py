import json
import math
import shutil
import struct
from pathlib import Path
from xml.etree import ElementTree

import pytest
from gate_support import by_id, gbench, nvbench, run_report, save
from support import FIXTURES, ROOT, SHARED, kerf, kerf_json, needs_shared, parse_report, validate

PUBLIC = SHARED / "data" / "public"


def compare(base, new, *options, status=0):
    files = save("base.json", base), save("new.json", new)
    return kerf_json("compare", *files, *options, status=status)


def refusal(base, new, *options):
    files = save("base.json", base), save("new.json", new)
    return kerf("compare", *files, *options, status=2).stderr


def test_a_regression_and_a_vanished_case_fail():
    base = run_report({"a": 100, "b": 100, "c": 100, "gone": 100})
    report = compare(base, run_report({"a": 100, "b": 105, "c": 90, "d": 1}), status=1)
    assert report["verdict"] == "slower"
    assert by_id(report) == {
        "a": "same",
        "b": "slower",
        "c": "faster",
        "gone": "missing",
        "d": "new",
    }
    assert by_id(report, "ratio")["b"] == pytest.approx(1.05)


def test_noise_exits_with_3_unless_something_fails_or_the_policy_allows_it():
    base, new = gbench({"a": 100, "b": 100}), gbench({"a": 108, "b": 100})
    assert "five or more processes" in compare(base, new, status=3)["notes"][0]
    compare(base, gbench({"a": 108, "b": 200}), status=1)
    compare(base, new, "--policy", save("policy.json", {"inconclusive": "pass"}))


def test_a_folder_pools_processes_but_not_copies():
    for i in range(5):
        save(f"base/{i}.json", gbench({"a": 100 + i / 10}))
        save(f"new/run{i}/out.json", gbench({"a": 104 + i / 10}))
    shutil.copy("base/0.json", "base/again.json")
    save("base/config.json", {"cases": []})
    report = kerf_json("compare", "base", "new/", status=1)
    assert len(report["cases"][0]["base_time"]["process_medians"]) == 5
    assert report["new_side"]["name"] == "new"
    assert len(report["notes"]) == 2


def test_the_example_policy():
    policy = ROOT / "examples" / "github-actions" / "kerf-policy.json"
    validate(json.loads(policy.read_text()), "policy")
    times = {"solver/cpu/fp64": 100, "solver/tuned/fp64": 100, "solver/legacy/fp64": 100}
    new = run_report({"solver/cpu/fp64": 104, "solver/tuned/fp64": 108})
    report = compare(run_report(times, commit="3f2a9c1ffff"), new, "--policy", policy)
    assert list(by_id(report).values()) == ["same", "slower", "missing"]
    compare(run_report(times, commit="a later one"), new, "--policy", policy, status=1)


@pytest.mark.parametrize(
    "policy, message",
    [
        ({"treshold_percent": 2}, 'did you mean "threshold_percent"'),
        ({"threshold_percent": "2%"}, "threshold_percent: expected a number"),
        ({"accepted": [{"match": "a"}]}, 'accepted[0]: the key "percent" is missing'),
        ({"cases": [{"match": "a", "threshold_percent": -1}]}, "0 or more"),
        ({"inconclusive": "ignore"}, "block, pass"),
    ],
)
def test_a_bad_policy_is_refused(policy, message):
    same = run_report({"a": 1})
    assert message in refusal(same, same, "--policy", save("policy.json", policy))


def test_what_cannot_be_compared_is_refused():
    same = run_report({"a": 1})
    assert "different GPUs" in refusal(same, run_report({"a": 1}, gpu="A100"))
    assert "no case in common" in refusal(same, run_report({"b": 1}))
    assert "no case in common" in refusal(same, same, "--filter", "z")
    assert "kerf diagnose" in refusal(same, {"traceEvents": []})
    assert "benchmarks[0].real_time" in refusal(same, gbench({"a": "fast"}))
    assert "--threshold" in refusal(same, same, "--threshold", "nan")
    assert "overwritten" in refusal(same, same, "--json", "base.json")


def test_a_result_inside_a_folder_is_not_overwritten():
    for side in ("base", "new"):
        result = save(f"runs/{side}/r.json", run_report({"a": 1}, commit=side))
    before = Path(result).read_text()
    for command in (["compare", "runs/base", "runs/new"], ["history", "runs"]):
        assert "is an input" in kerf(*command, "--json", result, status=2).stderr
        assert Path(result).read_text() == before
    for _ in range(2):
        kerf("compare", "runs/base", "runs/new", "--json", "runs/new/verdict.json")


def test_an_output_that_cannot_be_written_is_refused_before_any_timing():
    Path("folder").mkdir()
    for output in ("folder", "absent/r.json"):
        result = kerf("ab", "--json", output, "--", "touch", "ran", "--", "touch", "ran", status=2)
        assert output in result.stderr
        assert not Path("ran").exists()


def test_dev_stdout_holds_the_report_alone():
    same = save("same.json", run_report({"a": 1}))
    trace = FIXTURES / "torch_slow_loader.json.gz"
    for command, kind in (
        (["compare", same, same], "comparison"),
        (["diagnose", trace], "diagnosis"),
    ):
        assert parse_report(kerf(*command, "--json", "/dev/stdout").stdout)["kind"] == kind


def test_names_stay_text():
    name = '::error::<img src=x> & "a"|`b` @all \x1b[2J\uffff\n'
    files = save("base.json", gbench({name: 1})), save("new.json", gbench({name: 3}))
    text = kerf("compare", *files, "--markdown", "out.md", "--junit", "out.xml", status=1).stdout
    assert "\x1b" not in text
    assert not any(line.lstrip().startswith("::") for line in text.splitlines())
    assert r"\<img src=x\> \& " + r'"a"\|\`b\` @&#8288;all' in Path("out.md").read_text()
    suite = ElementTree.parse("out.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("1", "1")
    assert suite.find("testcase").get("name").startswith('::error::<img src=x> & "a"')


def test_markdown_fits_a_comment():
    names = [f"a_long_name_of_a_case/{i}" for i in range(4000)]
    new = run_report({name: 100 + i % 2 * 50 for i, name in enumerate(names)})
    compare(run_report(dict.fromkeys(names, 100)), new, "--markdown", "out.md", status=1)
    assert 20_000 < len(Path("out.md").read_text()) < 65_536


def test_google_benchmark_as_it_is_written():
    row = '{"name": "%s", "threads": 1, "real_time": %s, "time_unit": "us", "threads": NaN}'
    rows = [row % pair for pair in [("NaN_mean", 2), ("b", 1), ("b", 3), ("b", 8), ("c", 1)]]
    whole = '{"context": {}, "benchmarks": [' + ",".join(rows) + "]}"
    Path("whole.json").write_text(whole)
    Path("cut.json").write_text(whole[:-20])
    report = kerf_json("compare", "whole.json", "cut.json", status=1)
    assert by_id(report) == {"NaN_mean": "same", "b": "same", "c": "missing"}
    assert by_id(report, "new_time")["b"]["median_ns"] == 3000
    assert kerf_json("compare", "cut.json", "cut.json", status=1)["verdict"] == "failed"
    assert by_id(kerf_json("compare", "cut.json", "whole.json", status=3))["c"] == "inconclusive"


def test_nvbench_matches_by_model_and_compares_what_was_asked_for():
    base = nvbench({"a": 100, "b": 100})
    assert by_id(compare(base, nvbench({"a": 100}, device=1, argv=["-b", "a"]))) == {
        "a/N=4": "same"
    }
    compare(base, nvbench({"a": 100}, device=1), status=1)
    assert "different GPUs" in refusal(base, nvbench({"a": 100}, gpu="A100"))


@pytest.mark.parametrize("tool", [gbench, nvbench])
def test_namesakes_are_two_cases_and_not_two_processes(tool):
    twice = tool({"a": 100, "b": 300})
    twice["benchmarks"][1].update(name="a", run_name="a", family_index=1)
    assert list(by_id(compare(twice, twice)))[1].endswith(" (2)")


def test_nvbench_hides_an_error_in_a_skip():
    threw = nvbench({"a": 1})
    threw["benchmarks"][0]["states"][0].update(is_skipped=True, skip_reason="Unexpected error: x")
    assert by_id(compare(threw, threw, status=1)) == {"a/N=4": "failed"}


def test_nvbench_samples_count_only_if_both_sides_have_their_own():
    def write(side, samples):
        Path(f"{side}.json-bin").mkdir(exist_ok=True)
        Path(f"{side}.json-bin/0.bin").write_bytes(struct.pack("<3f", *samples))

    tag = "nv/json/bin:nv/cold/sample_times", {"filename": "gone/x.json-bin/0.bin", "size": 3}
    both = nvbench({"a": 2e9}, more=[tag])
    write("base", [1, 1, 4])
    for samples, expected_ns in [([1, 1, 4], 1e9), ([7, 7, 7], 2e9)]:
        write("new", samples)
        (case,) = compare(both, both)["cases"]
        assert case["base_time"]["median_ns"] == case["new_time"]["median_ns"] == expected_ns


@pytest.mark.parametrize("name", ["comparison", "history"])
def test_stored_reports_fit_their_schemas(name):
    assert parse_report((FIXTURES / "v1" / f"{name}.json").read_text())["cases"]


@needs_shared
@pytest.mark.parametrize("path", sorted(PUBLIC.glob("*bench/*.json")), ids=lambda path: path.name)
def test_public_results_give_their_times(path):
    expected = json.loads((PUBLIC / "expected.json").read_text())
    expected = expected.get("files", expected)[f"{path.parent.name}/{path.name}"]
    report = kerf_json("compare", path, path, status=1 if "truncated_at_byte" in expected else 0)
    if expected["format"] == "gbench":
        wanted = [
            row.get("median_real_ns", row.get("reported_median_real_ns", 0))
            for row in expected["benchmarks"].values()
        ]
    else:
        wanted = [
            1e9 * state.get("sidecar", {}).get("median_s", state.get("gpu_mean_s") or 0)
            for state in expected["states"]
        ]
    found = [(case["new_time"] or {"median_ns": 0})["median_ns"] for case in report["cases"]]
    assert len(by_id(report)) == len(wanted)
    assert all(map(math.isclose, sorted(found), sorted(wanted)))
