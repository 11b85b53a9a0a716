"""The outputs of rk4 and fwave, and the parameters that they refuse."""

import json
from pathlib import Path

import pytest
from support import kerf, kerf_json

ON_CPU = ["--device", "cpu", "--processes", "1", "--max-time", "0.001"]


def config(workload, **params):
    Path("config.json").write_text(
        json.dumps({"cases": [{"workload": workload, "params": params}]})
    )
    return "config.json"


def run(workload, **params):
    return kerf_json("run", config(workload, **params), *ON_CPU, env={"OMP_NUM_THREADS": "1"})[
        "cases"
    ]


def test_the_error_of_a_sweep_is_put_down_to_chaos_only_if_it_gets_there():
    cases = run("rk4", trajectories=3, rho_max=[19, 28])
    notes = {
        c["params"]["rho_max"]: c["accuracy"]["note"] for c in cases if c["precision"] == "fp32"
    }
    assert notes[19] is None
    assert "chaotic" in notes[28]


def test_a_dam_break_gives_its_middle_depth_whichever_side_is_deeper():
    for h_left, h_right in ((10, 8), (8, 10)):
        dam = {"problem": "dam_break", "h_left": h_left, "h_right": h_right}
        depths = [
            c["outputs"]["middle_depth"] for c in run("fwave", nx=2001, ny=2, steps=600, **dam)
        ]
        assert depths == pytest.approx([8.97152045] * 2, rel=1e-4)


def test_a_large_grid_says_how_much_of_it_was_checked():
    fp32, _ = run("fwave", nx=1500, ny=1000, steps=1)
    assert "360000 of 1500000 cells" in fp32["check"]["method"]
    assert fp32["accuracy"]["of_values"] == 3 * 1500 * 1000


@pytest.mark.parametrize(
    ("workload", "params", "advice"),
    [
        ("rk4", {"dt": 0.5}, "try 0.125"),
        ("rk4", {"rho_min": 28}, "set both ends"),
        ("fwave", {"steps": 2, "frames": 3}, "need as many steps"),
        ("fwave", {"h_right": 0.01}, "use at least 0.1"),
        ("fwave", {"problem": "choppy", "boundary": "open"}, "use wall or periodic"),
    ],
)
def test_parameters_that_do_not_go_together_are_refused(workload, params, advice):
    assert advice in kerf("run", config(workload, **params), *ON_CPU, status=2).stderr
