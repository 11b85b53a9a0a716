"""What `kerf run` reports of the fwave variants, against what their code launches and copies."""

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

NX, NY, STEPS, FRAMES = 2700, 1500, 20, 2
PADDED_CELLS = (NX + 2) * (NY + 2)


@pytest.fixture(scope="module")
def cases():
    params = {"nx": NX, "ny": NY, "steps": STEPS, "frames": [0, FRAMES]}
    return run_on_gpu({"workload": "fwave", "variants": ["atomic", "tuned"], "params": params})


def test_atomic_launches_four_kernels_and_copies_four_fields_in_each_step(cases, precision):
    case = find_case(cases, "atomic", precision, frames=FRAMES)
    field_bytes = PADDED_CELLS * VALUE_BYTES[precision]
    assert_launches(case, {"set_ghost_cells": 2 * STEPS, "sweep_edges": 2 * STEPS})
    assert copies(case) == {
        "d2d": (4 * STEPS, 4 * STEPS * field_bytes),
        "d2h": (FRAMES, FRAMES * 3 * field_bytes),
    }
    assert case["timeline"]["transfers"]["d2h"]["pageable_share"] == 1


def test_atomic_is_found_to_wait_for_its_frames(cases, precision):
    findings = find_case(cases, "atomic", precision, frames=FRAMES)["findings"]
    assert any(f["id"] in ("host_work", "stutter") and "frame" in f["where"] for f in findings)


def test_atomic_without_frames_is_found_to_copy_and_to_misplace_its_timer(cases, precision):
    case = find_case(cases, "atomic", precision, frames=0)
    assert {"device_copy", "unsynchronized_range"} <= finding_ids(case)


def test_atomic_is_found_to_launch_idle_threads(cases, precision):
    case = find_case(cases, "atomic", precision, frames=0)
    if any(kernel["counters"] is None for kernel in case["kernels"]):
        pytest.skip("hardware counters are not permitted")
    assert any(f["id"] == "divergence" and "ghost" in f["where"] for f in case["findings"])


def test_tuned_takes_three_steps_in_each_launch_with_nothing_to_save(cases, precision):
    case = find_case(cases, "tuned", precision, frames=0)
    assert_launches(case, {"march": 7})
    assert copies(case) == {}
    assert largest_saving(case) == 0
    assert "unsynchronized_range" not in finding_ids(case)


def test_tuned_copies_only_its_frames_and_to_pinned_memory(cases, precision):
    case = find_case(cases, "tuned", precision, frames=FRAMES)
    # Each frame is followed by ten steps: three full passes and a short one.
    assert_launches(case, {"march": 4 * FRAMES})
    assert copies(case) == {"d2h": (FRAMES, FRAMES * 3 * NX * NY * VALUE_BYTES[precision])}
    frames = case["timeline"]["transfers"]["d2h"]
    assert frames["pageable_share"] == 0
    assert frames["exposed_ns"] < frames["time_ns"]
