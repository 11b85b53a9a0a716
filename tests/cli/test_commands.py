"""Whole programs as cases."""

import json
import sys
from pathlib import Path

import pytest
from support import kerf, kerf_json, validate


def python(code, **entry):
    return {"name": "solver", "command": [sys.executable, "-S", "-c", code], **entry}


def run(*entries, status=0, config="c.json"):
    validate({"cases": list(entries)}, "config")
    Path(config).write_text(json.dumps({"cases": entries}))
    return kerf_json("run", config, "--processes", 2, status=status)["cases"]


def test_a_program_with_no_gpu_work_is_timed_and_gets_its_arguments_as_they_are():
    arguments = ["[1,2]", "a b; touch hacked", "--json", "", "--", "%%"]
    code = "import sys, json; print(json.dumps(sys.argv[1:]), file=open('seen', 'a'))"
    (case,) = kerf_json("run", "--", sys.executable, "-S", "-c", code, *arguments)["cases"]
    assert {*Path("seen").read_text().splitlines()} == {json.dumps(arguments)}
    assert (case["status"], case["processor"], case["time_ns"]["samples"]) == ("ok", "cpu", 5)


def test_the_last_printed_time_counts():
    time = {"printed": r"took +(\S+) ms", "unit": "ms"}
    (case,) = run(python("print('took 9 ms'); print('it took  1.25D+01 ms', end='')", time=time))
    assert case["time_ns"]["process_medians"] == [12.5e6, 12.5e6]


def test_a_failure_or_a_missing_number_fails_the_case_and_shows_the_output():
    time = {"printed": "took (.*) s", "unit": "s"}
    cases = run(
        python("import sys; sys.exit('diverged')", variant="exits"),
        python("print('done')", variant="silent", time=time),
        python("print('took NaN s')", variant="nan", time=time),
        python("pass", variant="fine"),
        status=1,
    )
    assert [case["reason"] for case in cases] == [
        "the program exited with 1; its output ends:\ndiverged",
        "the program printed nothing like /took (.*) s/; its output ends:\ndone",
        'the printed time "NaN" is not a positive number; its output ends:\ntook NaN s',
        None,
    ]


def writes(text, precision):
    code = f"open('field.txt', 'w').write({text!r})"
    return python(code, precision=precision, output="field.txt")


def test_outputs_in_the_configs_folder_are_compared_with_fp64():
    Path("sub").mkdir()
    single, mixed, short, double = run(
        writes("x y\n3.0 4.5\n", "fp32"),
        writes("3.0,NaN\n", "mixed"),
        writes("3.0\n", "tf32"),
        writes("0.3D+01 0.4D+01\n", "fp64"),
        config="sub/c.json",
    )
    assert Path("sub/field.txt").exists()
    assert single["accuracy"]["against"] == double["id"] == "solver/command/fp64"
    assert single["accuracy"]["relative_l2"] == pytest.approx(0.1)
    assert mixed["accuracy"]["not_finite"] == 1
    assert short["accuracy"]["note"] == "the shapes differ: 1 values here, 2 values in fp64"


def test_a_file_left_by_an_earlier_run_is_neither_taken_nor_lost():
    stale = python("pass", precision="fp32", output="field.txt")
    _, case = run(writes("1\n", "fp64"), stale, status=1)
    assert case["reason"] == "the program did not write field.txt (the file there is from before)"
    assert case["accuracy"] is None
    assert Path("field.txt").read_text() == "1\n"


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"command": "./solver 64"}, "no shell runs it"),
        ({"command": ["./absent"]}, "cases[0]: cannot run ./absent"),
        ({"command": ["absent-program"]}, "cases[0]: cannot run absent-program"),
        ({"command": ["true"], "time": {"printed": "took", "unit": "s"}}, "has no group"),
        ({"command": ["true"], "time": {"printed": "(.*)"}}, 'the key "unit" is missing'),
    ],
)
def test_a_mistake_is_refused_before_any_work(entry, message):
    Path("c.json").write_text(json.dumps({"cases": [{"name": "solver", **entry}]}))
    assert message in kerf("run", "c.json", status=2).stderr


@pytest.mark.parametrize(
    ("pattern", "output", "milliseconds"),
    [
        ("took ([0-9.]+) ms", "took 900 ms\rtook 7 ms, took 5 ms\ndone", 5),
        ("([0-9.]+) ms", "took 1.5e-03 ms", 1.5e-3),
        ("time ([0-9.]+)", "time 1.5E+03", 1500),
        ("^64,([0-9.]+),", "64,2.5,7", 2.5),
        ("([0-9.]+) ms", "took 1,250.5 ms", None),
    ],
)
def test_a_printed_time_is_the_whole_of_the_last_number(pattern, output, milliseconds):
    entry = python(f"print({output!r})", time={"printed": pattern, "unit": "ms"})
    (case,) = run(entry, status=0 if milliseconds else 1)
    if milliseconds:
        assert case["time_ns"]["median"] == pytest.approx(milliseconds * 1e6)
    else:
        assert '"1,250.5" is not a positive number' in case["reason"]


def test_a_commands_own_environment_wins_and_finds_its_program():
    Path("tools").mkdir()
    Path("tools/mine").write_text('#!/bin/sh\necho "$CUDA_VISIBLE_DEVICES" > seen')
    Path("tools/mine").chmod(0o755)
    entry = {
        "name": "a",
        "command": ["mine"],
        "env": {"PATH": "tools", "CUDA_VISIBLE_DEVICES": "7"},
    }
    Path("c.json").write_text(json.dumps({"cases": [entry]}))
    kerf("run", "c.json", "--device", "cpu", "--processes", 1)
    assert Path("seen").read_text() == "7\n"


def test_a_report_neither_replaces_an_input_nor_takes_in_another_program():
    Path("in.nml").write_text("precious")
    refusal = kerf("run", "--json", "in.nml", "--", "cat", "in.nml", status=2)
    assert "this is an input" in refusal.stderr
    assert Path("in.nml").read_text() == "precious"
    kerf("run", "--processes", 1, "--json", "r.json", "--", "echo", "a")
    refusal = kerf("run", "--resume", "r.json", "--", "echo", "b", status=2)
    assert "it is of other cases" in refusal.stderr
