"""Each probe of the ceilings does the work that it declares."""

import pytest
from support import needs_gpu
from workload_support import assert_launches, copies, find_case, run_on_gpu

pytestmark = needs_gpu


@pytest.fixture(scope="module")
def cases():
    return run_on_gpu({"workload": "ceilings"})


def declared(case, rate):
    return pytest.approx(case["throughput"][rate] * case["time_ns"]["median"] / 1e9)


def test_every_fma_is_counted_and_every_word_arrives(cases):
    checks = [case["check"] for case in cases if case["variant"] != "launch"]
    assert [(check["passed"], check["error"]) for check in checks] == [(True, 0)] * 8


@pytest.mark.parametrize("memory", ["pinned", "pageable"])
@pytest.mark.parametrize("direction", ["h2d", "d2h"])
def test_a_transfer_copies_its_bytes_once(cases, memory, direction):
    case = find_case(cases, f"{memory}_{direction}", "fp32")
    assert copies(case) == {direction: (1, declared(case, "bytes_per_s"))}
    assert case["timeline"]["transfers"][direction]["pageable_share"] == (memory == "pageable")


def test_launch_counts_its_kernels(cases):
    case = find_case(cases, "launch", "fp32")
    assert_launches(case, {"empty": 500})
    assert declared(case, "units_per_s") == 500
