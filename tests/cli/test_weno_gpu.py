"""What `kerf run` reports of the weno variants, against what their code launches and copies."""

import json
from pathlib import Path

import pytest
from support import kerf_json, needs_gpu

pytestmark = needs_gpu

NX, NY, STEPS = 51, 26, 2
STAGES = 3 * STEPS
VALUE_BYTES = {"fp32": 4, "fp64": 8}
KERNELS = {
    "dynamic": {"point_parent": 2 * STAGES},
    "flat": {"flat_sweep": 2 * STAGES},
    "capped": {"fastest_wave": STEPS, "capped_stage": STAGES},
    "split": {"fastest_wave": STEPS, "split_sweep": 2 * STAGES, "split_update": STAGES},
    "tuned": {"fastest_wave": 1, "fused_stage": STAGES},
}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    params = {"problem": "quadrants", "nx": NX, "ny": NY, "steps": STEPS}
    config = {"cases": [{"workload": "weno", "variants": list(KERNELS), "params": params}]}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("weno"))
        Path("weno.json").write_text(json.dumps(config))
        report = kerf_json("run", "weno.json", "--device", "0", "--processes", "1")
    return {(case["variant"], case["precision"]): case for case in report["cases"]}


@pytest.fixture(params=VALUE_BYTES)
def precision(request):
    return request.param


def kernels_named(case, name):
    return [kernel for kernel in case["kernels"] if name in kernel["name"]]


def moved(case, direction):
    transfers = case["timeline"]["transfers"][direction]
    return transfers["count"], transfers["bytes"]


def finding_ids(case):
    return {finding["id"] for finding in case["findings"]}


@pytest.mark.parametrize("variant", KERNELS)
def test_kernel_counts_are_those_launched(cases, variant, precision):
    case = cases[variant, precision]
    assert case["check"]["passed"]
    for name, count in KERNELS[variant].items():
        assert sum(kernel["count"] for kernel in kernels_named(case, name)) == count
    assert case["timeline"]["kernel_count"] == sum(KERNELS[variant].values())


@pytest.mark.parametrize("variant", ["flat", "dynamic"])
def test_round_trips_move_a_padded_field_in_and_two_fields_out(cases, variant, precision):
    case = cases[variant, precision]
    point_bytes = 4 * VALUE_BYTES[precision]
    # `dynamic` also reads one 4-byte status, to learn whether its children were launched.
    statuses = int(variant == "dynamic")
    assert moved(case, "h2d") == (STAGES, STAGES * (NX + 6) * (NY + 6) * point_bytes)
    assert moved(case, "d2h") == (
        2 * STAGES + statuses,
        2 * STAGES * NX * NY * point_bytes + 4 * statuses,
    )


@pytest.mark.parametrize("variant", ["capped", "split", "tuned"])
def test_the_other_variants_copy_nothing(cases, variant, precision):
    assert cases[variant, precision]["timeline"]["memcpy_count"] == 0


def test_flat_is_found_to_make_round_trips(cases, precision):
    assert "round_trip" in finding_ids(cases["flat", precision])


def test_only_capped_spills(cases, precision):
    (kernel,) = kernels_named(cases["capped", precision], "capped_stage")
    assert kernel["registers"] <= 64
    assert kernel["local_bytes"] > 0
    assert "local_memory" in finding_ids(cases["capped", precision])
    for variant in ("split", "tuned"):
        assert {kernel["local_bytes"] for kernel in cases[variant, precision]["kernels"]} == {0}


def test_dynamic_reports_the_time_of_its_children(cases, precision):
    case = cases["dynamic", precision]
    timeline = case["timeline"]
    # The tracer records the parents alone, which end long before their children do.
    assert case["time_ns"]["median"] > 2 * timeline["kernel_sum_ns"]
    assert timeline["unobserved_ns"] > timeline["idle_ns"]
    assert timeline["span_ns"] == pytest.approx(case["time_ns"]["median"], rel=0.5)
    assert case["findings"][0]["id"] == "dynamic_parallelism"
