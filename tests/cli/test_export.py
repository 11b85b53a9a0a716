"""kerf export, and how each command that reads traces meets bad ones."""

import gzip
import json
import subprocess
from collections import defaultdict
from decimal import Decimal
from pathlib import Path

import pytest
from made_up import HOSTILE, event, slow_host_events, write_trace
from support import BIN, SHARED, kerf, kerf_json, needs_shared


def exported(*arguments):
    text = kerf("export", *arguments, "-o", "-").stdout
    return json.loads(text, parse_float=Decimal)["traceEvents"]


def of_category(events, category):
    return [e for e in events if e.get("cat") == category and e["ph"] == "X"]


def assert_perfetto_keeps_everything(events):
    """Slices on a track must nest, and each end of a flow must lie at a slice's start."""
    open_ends = defaultdict(list)
    starts = set()
    for e in (e for e in events if e["ph"] == "X"):
        ends = open_ends[e["pid"], e["tid"]]
        while ends and ends[-1] <= e["ts"]:
            ends.pop()
        assert not ends or e["ts"] + e["dur"] <= ends[-1], e
        ends.append(e["ts"] + e["dur"])
        starts.add((e["pid"], e["tid"], e["ts"]))
    assert all((e["pid"], e["tid"], e["ts"]) in starts for e in events if e["ph"] in "sf")


def test_ranges_launches_flows_and_labelled_gaps_are_exported():
    events = exported(write_trace("t.json", slow_host_events(kernel=HOSTILE)))
    assert [e["name"] for e in of_category(events, "kernel")] == [HOSTILE] * 10
    assert [e["ts"] for e in of_category(events, "range")] == list(range(0, 10_000, 1000))
    flows = defaultdict(dict)
    for e in (e for e in events if e["ph"] in "sf"):
        flows[e["id"]][e["ph"]] = e["ts"]
    assert [flow["f"] - flow["s"] for flow in flows.values()] == [6] * 10
    gaps = of_category(events, "idle")
    assert sum(gap["dur"] for gap in gaps) == 9 * 720
    assert max(gaps, key=lambda gap: gap["dur"])["name"] == "host_code: load"
    assert_perfetto_keeps_everything(events)


def test_overlapping_kernels_of_one_graph_get_lanes_and_a_flow_each():
    graph = [event("cuda_runtime", "cudaGraphLaunch", 1, 2, 9), event("kernel", "lost", 0, 0, 9)]
    graph += [event("kernel", "node", start, 10, 9) for start in (5, 8, 11)]
    events = exported(write_trace("t.json", graph))
    assert len({e["tid"] for e in of_category(events, "kernel")}) == 3
    assert len([e for e in events if e["ph"] == "f"]) == 3
    assert_perfetto_keeps_everything(events)


@needs_shared
@pytest.mark.parametrize("name", ["kineto/multirank", "nsys/train_2gpu_before.sqlite"])
def test_the_export_of_a_real_trace_adds_up_to_its_diagnosis(name):
    trace = SHARED / "data" / "public" / name
    events = exported(trace)
    timelines = kerf_json("diagnose", trace)["timelines"]
    for category, field in [("kernel", "kernel_sum_ns"), ("idle", "idle_ns")]:
        total_ns = 1000 * sum(e["dur"] for e in of_category(events, category))
        assert total_ns == sum(timeline[field] for timeline in timelines)
    assert_perfetto_keeps_everything(events)


def test_an_export_is_not_counted_as_a_second_trace_and_replaces_none():
    before = Path(write_trace("t.json", slow_host_events())).read_text()
    kerf("export", "t.json", "-o", "perfetto.json")
    assert len(kerf_json("diagnose", ".")["timelines"]) == 1
    kerf("export", ".", "-o", "t.json", status=2)
    assert Path("t.json").read_text() == before


TRACE = json.dumps({"traceEvents": slow_host_events()}).encode()
BAD = {
    "empty": b"",
    "cut short": TRACE[:500],
    "gzip data is cut": gzip.compress(TRACE)[:99],
    "not a trace": b"\x89PNG\r\n",
    "nested too deeply": b'{"traceEvents": ' + b"[" * 100_000,
    "no GPU work": b'{"traceEvents": []}',
    "nsys export --type sqlite": b"NVIDIA Tegra Profiler Report",
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_trace_exits_2_with_its_name_and_the_cause(cause):
    Path("bad.trace.json").write_bytes(BAD[cause])
    for command in [["diagnose"], ["export", "-o", "out"], ["html", "-o", "out"]]:
        message = kerf(*command, "bad.trace.json", status=2).stderr
        assert "bad.trace.json" in message and cause in message, command
    assert not Path("out").exists()


def test_a_kineto_trace_may_come_through_a_pipe():
    command = [BIN / "kerf", "diagnose", "/dev/stdin", "--json", "-"]
    result = subprocess.run(command, input=gzip.compress(TRACE), capture_output=True, check=True)
    assert json.loads(result.stdout)["timelines"][0]["kernel_count"] == 10


def test_an_unknown_range_is_refused_and_the_earlier_export_kept():
    Path("out").write_text("earlier")
    trace = write_trace("t.json", slow_host_events())
    message = kerf("export", trace, "--range", "laod", "-o", "out", status=2).stderr
    assert "no range is named" in message and "load" in message
    assert Path("out").read_text() == "earlier"
