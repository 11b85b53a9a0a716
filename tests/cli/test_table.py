"""kerf table."""

import csv
import io
import shutil
import subprocess
from pathlib import Path

import pytest
from made_up import HOSTILE, accuracy, case, write_run
from support import kerf

AWKWARD = [
    HOSTILE,
    "=cmd|'/c calc'!A1",
    r"\end{tabular} $&#%_^~ é 中 --",
    '[a], "b"; *c*',
    "\x1b[2J",
]


def rows(*reports):
    text = kerf("table", *reports, "--format", "csv").stdout
    return list(csv.DictReader(io.StringIO(text)))


def pair(**fp32_fields):
    return [case("fp64", 4), case("fp32", 2, **{"accuracy": accuracy(2e-7), **fp32_fields})]


def test_a_case_has_one_row_with_its_error_beside_its_speed():
    text = kerf("table", write_run("r.json", pair(peak_device_bytes=10**9))).stdout
    row = " ".join(text.splitlines()[1].split())
    assert row == "heat/tuned 4.00 ms 2.00 ms 2.00x (1.98-2.02) 2.0e-07 1.00 GB"
    for fact in ["L2 norm", "5 processes", "H100", "nvcc 13.0", "fast math off"]:
        assert fact in " ".join(text.split())


def test_twice_the_iterations_are_not_read_as_half_the_speed():
    cases = [
        case("fp64", 10, outputs={"iterations": 100}),
        case("fp32", 10, outputs={"iterations": 200, "converged": 0}),
    ]
    (row,) = rows(write_run("r.json", cases))
    assert (row["fp64_iteration_ns"], row["fp32_iteration_ns"]) == ("100000", "50000")
    assert "200 x 50.0 us" in kerf("table", "r.json").stdout
    assert "fp32 iterations differ" in row["marks"] and "fp32 not converged" in row["marks"]


@pytest.mark.parametrize(
    "fields, mark",
    [
        ({"accuracy": accuracy(0.02)}, "fp32 inaccurate"),
        ({"status": "failed", "check": {"passed": False, "error": 1}}, "fp32 inaccurate"),
        ({"accuracy": accuracy(1e-7, not_finite=2)}, "fp32 not finite"),
        ({"accuracy": accuracy(0.7, note="chaos")}, "fp32 diverges: chaos"),
        ({"accuracy": accuracy(None, note="shapes differ")}, "fp32 not compared"),
        ({"peak_device_bytes": 79 * 10**9}, "fp32 memory nearly full"),
        ({"conditions": {"throttling": ["thermal"]}}, "fp32 throttled"),
    ],
)
def test_a_doubtful_case_keeps_its_row_and_is_marked(fields, mark):
    (row,) = rows(write_run("r.json", pair(**fields)))
    assert row["fp32_speedup"] == "2" and row["marks"].startswith(mark)


@pytest.mark.parametrize("lowest_mhz, is_marked", [(1965, False), (1845, True), (None, True)])
def test_a_power_cap_is_marked_if_it_may_have_cost_time(lowest_mhz, is_marked):
    capped = pair(conditions={"throttling": ["power_cap"], "min_sm_clock_mhz": lowest_mhz})
    machine = {"gpu": {"name": "H100", "max_sm_clock_mhz": 1980}}
    (row,) = rows(write_run("r.json", capped, machine=machine))
    assert ("fp32 throttled" in row["marks"]) == is_marked


def test_what_was_not_measured_stays_empty():
    skipped = case("fp32", 1, status="skipped", reason="no GPU", time_ns=None)
    (row,) = rows(write_run("r.json", [case("fp64", 4), skipped]))
    assert row["fp32_time_ns"] == row["fp32_speedup"] == row["fp64_bound"] == ""
    assert row["marks"] == "fp32 skipped: no GPU"


def timeline(busy_ms, exposed_ms=0, **idle_ms):
    return {
        "busy_ns": busy_ms * 10**6,
        "idle_by_cause": {cause: ms * 10**6 for cause, ms in idle_ms.items()},
        "transfers": {"h2d": {"exposed_ns": exposed_ms * 10**6}},
    }


@pytest.mark.parametrize(
    "seen, shares, bound, share",
    [
        (timeline(10), (0.8, 0.1), "arithmetic", 0.8),
        (timeline(10), (0.1, 0.7), "memory", 0.7),
        (timeline(9, launch=1), (0.01, 0.02), "latency", 0.9),
        # A program that spends 7 ms starting, before its span.
        (timeline(3), (0.2, 0.1), "host", 0.7),
        (timeline(10, exposed_ms=6), (0.1, 0.3), "transfers", 0.6),
        (timeline(2, launch=7, host_code=1), (0.1, 0.1), "launches", 0.7),
        (timeline(2, file_io=8), (0.1, 0.1), "host", 0.8),
        # Traced, the gaps took 30 ms; the untraced 10 ms leave room for only 2.
        (timeline(8, launch=30), (0.1, 0.6), "memory", 0.6),
    ],
)
def test_the_bound_is_where_the_untraced_time_went(seen, shares, bound, share):
    throughput = dict(zip(["flops_share", "memory_share"], shares, strict=True))
    (row,) = rows(write_run("r.json", [case("fp64", 10, timeline=seen, throughput=throughput)]))
    assert (row["fp64_bound"], float(row["fp64_bound_share"])) == (bound, pytest.approx(share))


@pytest.mark.parametrize("share, explained", [(0.99, False), (1.03, True)])
def test_a_share_above_the_ceiling_is_explained(share, explained):
    report = write_run("r.json", [case("fp64", 10, throughput={"flops_share": share})])
    assert ("above 100%" in " ".join(kerf("table", report).stdout.split())) == explained


@pytest.mark.parametrize("fits_in_l2, share", [(True, 0.2), (False, 0.5)])
def test_counted_traffic_is_believed_only_as_far_as_memory_could_carry_it(fits_in_l2, share):
    counters = {"fp32_flops": 0, "fp64_flops": 0, "dram_read_bytes": 60e9, "dram_write_bytes": 0}
    profile = {
        "timeline": timeline(10),
        "throughput": {"memory_share": 0.2, "fits_in_l2": fits_in_l2},
        "kernels": [{"count": 1, "time_ns": 5 * 10**6, "counters": counters}],
    }
    (row,) = rows(write_run("r.json", [case("fp64", 10, **profile)]))
    assert float(row["fp64_bound_share"]) == pytest.approx(share)


def counted_kernel(name, ms, dram_bytes):
    counters = dict.fromkeys(["fp32_flops", "fp64_flops", "dram_write_bytes"], 0)
    counters = None if dram_bytes is None else {**counters, "dram_read_bytes": dram_bytes}
    return {"full_name": name, "count": 1, "time_ns": ms * 10**6, "counters": counters}


@pytest.mark.parametrize(
    "fields, bound",
    [
        ({"throughput": {"flops_share": 0.01}}, ""),
        ({"throughput": {"memory_share": 0.2}}, ""),
        ({"throughput": {"memory_share": 0.8}}, "memory"),
        ({"kernels": [counted_kernel("chase", 10, 1e6)]}, "latency"),
        ({"kernels": [counted_kernel("sm90_xmma_gemm_f64", 10, 1e6)]}, ""),
        ({"kernels": [counted_kernel("fill", 1, 1e6), counted_kernel("in_graph", 9, None)]}, ""),
        ({"timeline": {"busy_ns": 10**6, "unobserved_ns": 9 * 10**6}}, "launches"),
        ({"timeline": {"unobserved_ns": 9 * 10**6}, "health": {"dropped": 5}}, ""),
        # The program printed 10 ms for a part of its work.
        ({"timeline": timeline(14), "kernels": [counted_kernel("step", 14, 2e10)]}, ""),
        # A suite's pageable copies were merely slower when traced.
        ({"timeline": timeline(16, exposed_ms=16), "throughput": {}}, "transfers"),
    ],
)
def test_no_bound_is_named_on_part_of_the_evidence(fields, bound):
    (row,) = rows(write_run("r.json", [case("fp64", 10, **{"timeline": timeline(10), **fields})]))
    assert row["fp64_bound"] == bound


@pytest.mark.parametrize("rate", ["units_per_s", "flops_per_s"])
def test_a_speed_up_between_unlike_amounts_of_work_is_marked(rate):
    def marks(fp32_rate):
        double = case("fp64", 4, throughput={rate: 100})
        single = case("fp32", 2, throughput={rate: fp32_rate})
        return rows(write_run("r.json", [double, single]))[0]["marks"]

    assert marks(200) == ""
    assert marks(600) == "fp32 work differs: it does 3 times the work done in fp64"


def test_an_answer_that_was_not_compared_is_no_sample():
    report = write_run("r.json", pair(accuracy=accuracy(None, values=0, note="shapes differ")))
    assert "sampled" not in kerf("table", report).stdout


def test_a_runs_folder_stands_for_its_report():
    Path("run").mkdir()
    write_run("run/report.json", pair())
    assert rows("run")[0]["fp32_speedup"] == "2"
    kerf("table", "run", "-o", "run/report.json", status=2)


def test_another_precision_gets_its_own_columns():
    (row,) = rows(write_run("r.json", [*pair(), case("tf32", 1, accuracy=accuracy(5e-4))]))
    assert (row["tf32_speedup"], row["tf32_error_relative_l2"]) == ("4", "0.0005")


def test_devices_are_set_against_the_first_and_differences_are_flagged():
    first = write_run("a.json", [case("fp64", 4, outputs={"q": 1.0, "iterations": 9})], commit="a")
    alike = write_run("b.json", [case("fp64", 8, outputs={"q": 1.0})], gpu="A100", commit="a")
    other = [case("fp64", 40, outputs={"q": 1.1, "iterations": 10})]
    _, a100, rtx = rows(first, alike, write_run("c.json", other, gpu="RTX", commit="c"))
    assert (a100["device"], a100["fp64_device_speedup"], a100["marks"]) == ("A100", "0.5", "")
    for mark in ["versions differ", "iterations differ", "answers differ"]:
        assert mark in rtx["marks"]


def test_shards_join_but_two_runs_of_a_case_do_not():
    double, single = pair()
    shards = [write_run("a.json", [double]), write_run("b.json", [single])]
    assert [row["fp32_speedup"] for row in rows(*shards)] == ["2"]
    twice = rows(write_run("a.json", pair()), write_run("b.json", pair()))
    assert [row["device"] for row in twice] == ["H100 (a.json)", "H100 (b.json)"]


def test_a_cpu_time_cannot_pass_for_a_gpus():
    report = write_run("r.json", [case("fp64", 4, variant="omp", processor="cpu")])
    assert "heat/omp (CPU)" in kerf("table", report).stdout
    assert rows(report)[0]["device"].startswith("CPU")
    report = write_run("r.json", [case("fp64", 4, variant="command", processor="unknown")])
    assert "heat/command (CPU or GPU)" in kerf("table", report).stdout
    assert rows(report)[0]["device"] == "H100 or its host's CPU"


def test_a_precision_that_was_not_traced_stays_in_its_row():
    (row,) = rows(write_run("r.json", pair(processor="unknown")))
    assert (row["fp32_speedup"], row["device"]) == ("2", "H100 or its host's CPU")
    assert "heat/tuned (CPU or GPU)" in kerf("table", "r.json").stdout


def test_a_narrow_terminal_gets_blocks_with_nothing_cut():
    report = write_run("r.json", pair(peak_device_bytes=10**9))
    text = kerf("table", report, "--width", 50).stdout
    assert max(map(len, text.splitlines())) <= 50
    assert text.count("heat/tuned") == 3 and "1.00 GB" in text


def awkward_report():
    cases = [case("fp32", 1, name, status="failed", reason=name) for name in AWKWARD]
    return write_run("r.json", cases + [case("fp64", 1, params={"n": n}) for n in range(120)])


def test_names_stay_text_in_a_terminal_markdown_and_a_spreadsheet():
    report = awkward_report()
    assert "\x1b" not in kerf("table", report).stdout
    markdown = kerf("table", report, "--format", "markdown").stdout
    assert r"\<img" in markdown and r"=cmd\|" in markdown
    names = [row["case"].removesuffix("/tuned") for row in rows(report)]
    assert names[:4] == [HOSTILE, "'" + AWKWARD[1], *AWKWARD[2:4]]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is absent")
@pytest.mark.parametrize("main", ["table.tex", "paper.tex"])
def test_the_latex_compiles_alone_and_inside_a_paper(main):
    kerf("table", awkward_report(), "--format", "latex", "-o", "table.tex")
    Path("paper.tex").write_text(
        r"\documentclass{article}\begin{document}\input{table}\typeout{GOES ON}\end{document}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", main]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stdout
    assert ("GOES ON" in result.stdout) == (main == "paper.tex")
    assert r"Overfull \vbox" not in result.stdout


def test_bad_input_is_refused_and_nothing_is_overwritten():
    assert "no cases" in kerf("table", write_run("r.json", []), status=2).stderr
    before = Path(write_run("r.json", pair())).read_text()
    kerf("table", "r.json", "-o", "./r.json", status=2)
    assert Path("r.json").read_text() == before
    Path("r.json").write_text(before[:-9])
    assert "r.json" in kerf("table", "r.json", status=2).stderr
