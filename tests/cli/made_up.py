"""Small reports and traces with figures that can be checked by eye."""

import json
from pathlib import Path

HOSTILE = "</script><img src=x onerror=alert(1)>"
CEILINGS = {"fp32_flops_per_s": 60e12, "fp64_flops_per_s": 30e12, "memory_bytes_per_s": 3e12}


def case(precision, ms, name="heat", variant="tuned", params=None, **fields):
    params = params or {}
    ns = ms * 1e6
    return {
        "id": "/".join([name, variant, precision, *(f"{k}={v}" for k, v in params.items())]),
        "workload": name,
        "variant": variant,
        "precision": precision,
        "params": params,
        "time_ns": {
            "median": ns,
            "low": ns * 0.99,
            "high": ns * 1.01,
            "samples": 50,
            "process_medians": [ns * f for f in (0.99, 0.995, 1, 1.005, 1.01)],
        },
        **fields,
    }


def accuracy(error, **fields):
    return {"values": 9, "of_values": 9, "relative_l2": error, **fields}


def write_run(path, cases, gpu="H100", **fields):
    report = {
        "schema_version": 1,
        "kind": "run",
        "kerf_version": "0.1.0",
        "machine": {"gpu": {"name": gpu, "memory_bytes": 80 * 10**9}, "cuda": "13.0"},
        "build": {"compiler": "nvcc 13.0", "fast_math": False},
        "ceilings": CEILINGS,
        "cases": cases,
        **fields,
    }
    Path(path).write_text(json.dumps(report))
    return path


def event(category, name, start_us, length_us, correlation=0, stream=7):
    on_gpu = category == "kernel"
    return {
        "ph": "X",
        "cat": category,
        "name": name,
        "pid": 0 if on_gpu else 50,
        "tid": stream if on_gpu else 50,
        "ts": start_us,
        "dur": length_us,
        "args": {"correlation": correlation},
    }


def slow_host_events(kernel="step", host_range="load"):
    """Ten steps of 1000 us: the host works for 700, and then the GPU for 280."""
    events = []
    for step in range(1, 11):
        start = step * 1000
        events += [
            event("user_annotation", host_range, start, 700),
            event("cuda_runtime", "cudaLaunchKernel", start + 700, 5, step),
            event("kernel", kernel, start + 706, 280, step),
            event("cuda_runtime", "cudaDeviceSynchronize", start + 710, 280, 100 + step),
        ]
    return events


def write_trace(path, events):
    Path(path).write_text(json.dumps({"traceEvents": events}))
    return path
