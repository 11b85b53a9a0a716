"""What `kerf run` reports of the weno variants, against what their code launches and copies."""

import pytest
from support import needs_gpu
from workload_support import (
    VALUE_BYTES,
    assert_launches,
    copies,
    each_precision,
    find_case,
    finding_ids,
    largest_saving,
    run_on_gpu,
)

pytestmark = [needs_gpu, each_precision]

NX, NY, STEPS = 31, 26, 2
MEDIUM, LARGE = 206, 4096
STAGES = 3 * STEPS
KERNELS = {
    "dynamic": {"point_parent": 2 * STAGES},
    "flat": {"flat_sweep": 2 * STAGES},
    "capped": {"fastest_wave": STEPS, "capped_stage": STAGES},
    "split": {"fastest_wave": STEPS, "split_sweep": 2 * STAGES, "split_update": STAGES},
    "tuned": {"fastest_wave": 1, "fused_stage": STAGES},
}


@pytest.fixture(scope="module")
def cases():
    small = {"problem": "quadrants", "nx": NX, "ny": NY, "steps": STEPS}
    return run_on_gpu(
        {"workload": "weno", "variants": list(KERNELS), "params": small},
        {"workload": "weno", "variants": ["capped"], "params": {"nx": MEDIUM, "steps": STEPS}},
        {"workload": "weno", "variants": ["tuned"], "params": {"nx": LARGE, "steps": STEPS}},
    )


@pytest.mark.parametrize("variant", KERNELS)
def test_kernel_counts_are_those_launched(cases, variant, precision):
    case = find_case(cases, variant, precision, nx=NX)
    assert case["check"]["passed"]
    assert_launches(case, KERNELS[variant])


@pytest.mark.parametrize("variant", ["flat", "dynamic"])
def test_round_trips_move_a_padded_field_in_and_two_fields_out(cases, variant, precision):
    point_bytes = 4 * VALUE_BYTES[precision]
    # `dynamic` also reads one 4-byte status, to learn whether its children were launched.
    statuses = int(variant == "dynamic")
    assert copies(find_case(cases, variant, precision)) == {
        "h2d": (STAGES, STAGES * (NX + 6) * (NY + 6) * point_bytes),
        "d2h": (2 * STAGES + statuses, 2 * STAGES * NX * NY * point_bytes + 4 * statuses),
    }


@pytest.mark.parametrize("variant", ["capped", "split", "tuned"])
def test_the_other_variants_copy_nothing(cases, variant, precision):
    assert copies(find_case(cases, variant, precision, nx=NX)) == {}


def test_flat_is_found_to_make_round_trips(cases, precision):
    assert "round_trip" in finding_ids(find_case(cases, "flat", precision))


def test_only_capped_spills(cases, precision):
    capped = find_case(cases, "capped", precision, nx=MEDIUM)
    (kernel,) = (kernel for kernel in capped["kernels"] if "capped_stage" in kernel["name"])
    assert kernel["registers"] <= 64
    assert kernel["local_bytes"] > 0
    assert "local_memory" in finding_ids(capped)
    for variant in ("split", "tuned"):
        kernels = find_case(cases, variant, precision, nx=NX)["kernels"]
        assert {kernel["local_bytes"] for kernel in kernels} == {0}


def test_dynamic_reports_the_time_of_its_children(cases, precision):
    case = find_case(cases, "dynamic", precision)
    timeline = case["timeline"]
    # The tracer records the parents alone, which end long before their children do.
    assert case["time_ns"]["median"] > 2 * timeline["kernel_sum_ns"]
    assert timeline["unobserved_ns"] > timeline["idle_ns"]
    assert timeline["span_ns"] == pytest.approx(case["time_ns"]["median"], rel=0.5)
    assert case["findings"][0]["id"] == "dynamic_parallelism"


def test_a_large_tuned_case_has_nothing_worth_removing(cases, precision):
    case = find_case(cases, "tuned", precision, nx=LARGE)
    assert largest_saving(case) <= 0.05 * case["timeline"]["span_ns"]
