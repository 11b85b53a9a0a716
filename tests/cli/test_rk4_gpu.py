"""What `kerf run` reports of the rk4 variants, against what their code launches and copies."""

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

STEPS = 100
LARGE = 1_000_003


@pytest.fixture(scope="module")
def cases():
    return run_on_gpu(
        {"workload": "rk4", "variants": ["staged"], "params": {"steps": STEPS}},
        {"workload": "rk4", "variants": ["tuned"], "params": {"trajectories": LARGE}},
    )


def test_staged_launches_nine_kernels_and_reads_one_value_in_each_step(cases, precision):
    case = find_case(cases, "staged", precision)
    per_step = {"slopes": 4, "stage_states": 3, "sum_stages": 1, "squared_norm": 1}
    assert_launches(case, {name: count * STEPS for name, count in per_step.items()})
    assert case["timeline"]["memset_count"] == STEPS
    assert copies(case) == {"d2h": (STEPS, STEPS * VALUE_BYTES[precision])}
    assert [r["count"] for r in case["ranges"] if r["path"].endswith("step")] == [STEPS]


def test_staged_is_found_to_be_launch_bound_and_to_stall(cases, precision):
    assert {"launch_bound", "sync_stall"} <= finding_ids(find_case(cases, "staged", precision))


def test_tuned_is_one_kernel_with_nothing_to_save(cases, precision):
    case = find_case(cases, "tuned", precision)
    assert_launches(case, {"integrate": 1})
    assert copies(case) == {}
    assert largest_saving(case) == 0


def test_tuned_ends_on_the_golden_state(cases, precision):
    case = find_case(cases, "tuned", precision)
    golden = [-9.609292607589667, -11.654984885991823, 19.767295397171466]
    tolerance = {"fp32": 0.1, "fp64": 1e-10}[precision]
    assert case["check"]["passed"]
    assert case["outputs"]["last_state"] == pytest.approx(golden, abs=tolerance)
