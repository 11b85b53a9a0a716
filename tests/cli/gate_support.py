"""Made-up results for the tests of the gate."""

import json
from pathlib import Path


def save(path, document):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))
    return path


def run_report(times, gpu="H100", **fields):
    """A kerf report in which each case has five processes within 0.1% of its time."""
    cases = [
        {"id": name, "time_ns": {"median": ns, "process_medians": [ns * f for f in spread]}}
        for name, ns in times.items()
        for spread in [(1, 1.001, 0.999, 1.0005, 0.9995)]
    ]
    machine = {"gpu": {"name": gpu}}
    return {"schema_version": 1, "kind": "run", "machine": machine, "cases": cases, **fields}


def gbench(times, **context):
    rows = [
        {"name": name, "run_name": name, "real_time": ns, "time_unit": "ns"}
        for name, ns in times.items()
    ]
    return {"context": context, "benchmarks": rows}


def nvbench(times, device=0, gpu="H100", argv=(), more=()):
    def summary(tag, data):
        return {"tag": tag, "data": [{"name": k, "value": str(v)} for k, v in data.items()]}

    benchmarks = [
        {
            "name": name,
            "states": [
                {
                    "name": f"Device={device} N=4",
                    "device": device,
                    "summaries": [
                        summary("nv/cold/time/gpu/mean", {"value": ns * 1e-9}),
                        *(summary(*extra) for extra in more),
                    ],
                }
            ],
        }
        for name, ns in times.items()
    ]
    devices = [{"id": device, "name": gpu}]
    return {"meta": {"argv": ["bench", *argv]}, "devices": devices, "benchmarks": benchmarks}


def by_id(report, field="verdict"):
    return {case["id"]: case[field] for case in report["cases"]}
