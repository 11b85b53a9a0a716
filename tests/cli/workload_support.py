"""Running the built-in workloads on the GPU, and reading their cases."""

import json
import tempfile
from pathlib import Path

import pytest
from support import kerf_json

VALUE_BYTES = {"fp32": 4, "fp64": 8}
each_precision = pytest.mark.parametrize("precision", VALUE_BYTES)


def run_on_gpu(*entries):
    """The cases that these config entries give, from one process."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        Path("config.json").write_text(json.dumps({"cases": entries}))
        return kerf_json("run", "config.json", "--device", "0", "--processes", "1")["cases"]


def find_case(cases, variant, precision, **params):
    (case,) = (
        case
        for case in cases
        if (case["variant"], case["precision"]) == (variant, precision)
        and params.items() <= case["params"].items()
    )
    return case


def assert_launches(case, counts):
    """Holds the case to these kernels, each known by a part of its name, and to no others."""
    found = {
        name: sum(kernel["count"] for kernel in case["kernels"] if name in kernel["name"])
        for name in counts
    }
    assert found == counts
    assert case["timeline"]["kernel_count"] == sum(counts.values())


def copies(case):
    """The count and bytes in each direction that has any."""
    transfers = case["timeline"]["transfers"]
    return {way: (t["count"], t["bytes"]) for way, t in transfers.items() if t["count"]}


def finding_ids(case):
    return {finding["id"] for finding in case["findings"]}


def largest_saving(case):
    return max((finding["saving_ns"] or 0 for finding in case["findings"]), default=0)
