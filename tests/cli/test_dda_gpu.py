"""What `kerf run` reports of the dda variants, against what their code launches and copies."""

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

pytestmark = needs_gpu

GRID = 32
LARGE_GRID = 128
MODES = ["matvec", "solve"]
each_mode = pytest.mark.parametrize("mode", MODES)
PADDED = {"pad_vector": 1, "multiply_by_tensor": 1, "crop_vector": 1}
PRODUCT_KERNELS = {
    "host_solver": PADDED,
    "cufft": PADDED,
    "tuned": {"pad_and_transform": 2, "convolve_rows": 1, "invert_and_crop": 2},
}


@pytest.fixture(scope="module")
def cases():
    def entry(variants, grid):
        return {"workload": "dda", "variants": variants, "params": {"mode": MODES, "grid": grid}}

    return run_on_gpu(entry(list(PRODUCT_KERNELS), GRID), entry(["tuned"], LARGE_GRID))


def iterations(case):
    return int(case["outputs"].get("iterations", 0))


def products(case):
    return iterations(case) or 1


@each_mode
@each_precision
@pytest.mark.parametrize("variant", PRODUCT_KERNELS)
def test_kernel_counts_are_those_launched(cases, variant, precision, mode):
    case = find_case(cases, variant, precision, mode=mode, grid=GRID)
    counts = {name: count * products(case) for name, count in PRODUCT_KERNELS[variant].items()}
    if mode == "solve" and variant != "host_solver":
        counts |= {"sum_elements": 1 + 2 * iterations(case), "for_elements": iterations(case)}
    if variant != "tuned":
        # At this size cuFFT launches a kernel for each axis of the product's two transforms.
        counts["_fft"] = 6 * products(case)
    assert_launches(case, counts)


@each_mode
@each_precision
def test_host_solver_sends_a_vector_each_way_for_every_product(cases, precision, mode):
    case = find_case(cases, "host_solver", precision, mode=mode)
    each_way = (products(case), products(case) * 3 * GRID**3 * 2 * VALUE_BYTES[precision])
    assert copies(case) == {"h2d": each_way, "d2h": each_way}


@each_precision
def test_host_solver_is_found_to_make_round_trips(cases, precision):
    assert "round_trip" in finding_ids(find_case(cases, "host_solver", precision, mode="solve"))


@each_precision
@pytest.mark.parametrize("variant", ["cufft", "tuned"])
def test_the_device_sends_only_a_residual_for_each_iteration(cases, variant, precision):
    assert copies(find_case(cases, variant, precision, mode="matvec", grid=GRID)) == {}
    case = find_case(cases, variant, precision, mode="solve", grid=GRID)
    assert copies(case) == {"d2h": (iterations(case), iterations(case) * VALUE_BYTES[precision])}


@each_mode
@each_precision
def test_a_large_tuned_case_leaves_nothing_to_save(cases, precision, mode):
    assert largest_saving(find_case(cases, "tuned", precision, mode=mode, grid=LARGE_GRID)) == 0
