"""Configs: what they expand to, and how mistakes in them are answered."""

import json
import re
from pathlib import Path

import pytest
from support import BIN, ROOT, kerf, kerf_json, validate

FAULTY = ["--suite", BIN / "faulty-suite", "--max-time", "0.002", "--processes", 1]


def thirds(**entry):
    return json.dumps({"cases": [{"workload": "thirds", **entry}]})


def test_sweeps_multiply_and_ids_hold_only_the_named_parameters_sorted():
    text = thirds(precisions="fp64", params={"twice": 7, "n": [2, 3e1]}, cache="hot")
    validate(json.loads(text), "config")
    Path("c.json").write_bytes(b"\xef\xbb\xbf// a comment\r\n" + text.encode())
    assert [case["id"] for case in kerf_json("run", "c.json", *FAULTY)["cases"]] == [
        "thirds/cpu/fp64/cache=hot/n=2/twice=7",
        "thirds/cpu/fp64/cache=hot/n=30/twice=7",
    ]


def test_the_command_line_overrides_a_parameter():
    Path("c.json").write_text(thirds(precisions=["fp32"], params={"n": 5}))
    report = kerf_json("run", *FAULTY, "--param", "n=2^4,3", "c.json")
    assert [case["params"]["n"] for case in report["cases"]] == [16, 3]


MISTAKES = {
    "empty": ("", "c.json: the file is empty"),
    "cut": ('{"cases":\n [', "c.json: not valid JSON: parse error at line 2"),
    "deep": ("[" * 100_000, "nested more than 64"),
    "huge": (" " * 2**21, "larger than the limit"),
    "list": ("[]", "c.json: expected an object"),
    "no cases": ('{"cases": []}', "c.json: cases: expected a list of one or more"),
    "key twice": ('{"cases": [], "cases": []}', 'the key "cases" stands twice'),
    "key": (thirds(variant="cpu"), 'cases[0].variant: unknown key\n  did you mean "variants"?'),
    "workload": (thirds(workload="third"), 'cases[0].workload: the suite has no workload "third"'),
    "variant": (thirds(variants=["cpu", "gpu"]), 'variants[1]: "thirds" has no variant "gpu"'),
    "precision": (thirds(precisions=["fp16"]), "precisions[0]: no variant here has the precision"),
    "param": (thirds(params={"falt": 1}), 'did you mean "fault"?'),
    "choice": (thirds(params={"fault": "non"}), 'params.fault: "non" is not a value of fault'),
    "type": (thirds(params={"n": "8"}), 'params.n: expected an integer, found the text "8"'),
    "fraction": (thirds(params={"n": [1, 1.5]}), "params.n[1]: expected an integer, found 1.5"),
    "boolean": (thirds(params={"n": True}), "params.n: expected a number or text, found true"),
    "small": (thirds(params={"n": 0}), "0 is too small: the least is 1"),
    "wraps": (thirds(params={"n": 2**64 - 1}), "is too large"),
    "resolver": (thirds(params={"n": [1, 13]}), "params.n: thirds/cpu/fp32/n=13: 13 is unlucky"),
    "memory": (thirds(params={"n": [1, 10**15]}), "needs 4.00 PB of host memory"),
    "sweep": (thirds(params={"n": [*range(1, 200)], "twice": [*range(200)]}), "more than 10000"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_named_with_its_place_before_any_work(mistake):
    text, message = MISTAKES[mistake]
    Path("c.json").write_text(text)
    error = kerf("run", "c.json", *FAULTY, status=2).stderr
    assert error.startswith("error: c.json: ") and message in error
    assert list(Path().iterdir()) == [Path("c.json")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["quik"], 'did you mean "quick"?'),
        (["--filter", "nothing"], "no case matches"),
        (["--filter", "("], "not a regular expression"),
        (["--param", "nxx=1"], 'did you mean "nx"?'),
        (["--device", "gpu"], "expected cpu or the index of a GPU"),
        (["--suite", "/bin/true"], "did not describe itself as a suite"),
        (["--json", "absent/r.json"], "absent/r.json: cannot write it"),
    ],
)
def test_bad_options_are_refused(arguments, message):
    assert message in kerf("run", *arguments, status=2).stderr


@pytest.mark.parametrize("name", ["quick", "original", "large"])
def test_built_in_configs_follow_the_schema_and_name_real_cases(name):
    text = (ROOT / "configs" / f"{name}.json").read_text()
    validate(json.loads(re.sub(r"//.*", "", text)), "config")
    assert "no case matches" in kerf("run", name, "--filter", "^$", status=2).stderr
