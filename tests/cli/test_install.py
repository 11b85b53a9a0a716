"""Each way to install runs the main job from another folder, and builds users' suites."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support import BUILD, HAS_GPU, ROOT, parse_report

CACHE = (BUILD / "CMakeCache.txt").read_text()
WITH_CUDA = "KERF_WITH_CUDA:BOOL=ON" in CACHE
# The examples are built with the compilers and flags, such as a sanitizer's, that built kerf.
TOOLCHAIN = [
    f"-D{name}={value}"
    for name, value in re.findall(
        r"^(CMAKE_(?:CXX|CUDA)_(?:COMPILER|FLAGS|ARCHITECTURES)):\w+=(.+)$", CACHE, re.M
    )
    if not value.endswith("NOTFOUND")
]


def call(*command, cwd=None):
    result = subprocess.run(command, capture_output=True, text=True, cwd=cwd)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def run_cases(kerf, *arguments):
    options = ["--processes", "1", "--max-time", "0.005", "--json", "-"]
    return parse_report(call(kerf, "run", *arguments, *options))


def assert_runs_the_main_job(kerf):
    cases = run_cases(kerf)["cases"]
    ran = [case for case in cases if case["status"] == "ok"]
    assert {case["workload"] for case in ran} == {"rk4", "weno", "fwave", "dda"}
    assert all(case["kernels"] for case in ran if case["processor"] == "gpu")


def build(source, *options):
    call("cmake", "-S", source, "-B", "build", "-DCMAKE_BUILD_TYPE=Release", *TOOLCHAIN, *options)
    call("cmake", "--build", "build", "--parallel", str(os.cpu_count()))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    call("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


def test_an_installed_prefix_works_after_it_is_moved(prefix):
    assert_runs_the_main_job(prefix / "bin/kerf")
    assert (prefix / "share/doc/kerf/LICENSE").exists()
    assert (prefix / "lib/kerf/libkerf-capture.so").exists() == WITH_CUDA


def test_a_suite_on_the_cpu_builds_against_the_package(prefix):
    build(prefix / "share/kerf/examples/host_sum", f"-DCMAKE_PREFIX_PATH={prefix}")
    report = run_cases(prefix / "bin/kerf", "--suite", "build/host_sum")
    assert [case["check"]["passed"] for case in report["cases"]] == [True] * 4
    assert report["build"]["fast_math"] is False


@pytest.mark.skipif(not WITH_CUDA, reason="a CPU-only build")
@pytest.mark.parametrize(("example", "count"), [("axpy", 4), ("copy", 6)])
def test_a_kernel_builds_against_the_package(prefix, example, count):
    fast_math = example == "copy"
    flags = ["-DCMAKE_CUDA_FLAGS=--use_fast_math"] if fast_math else []
    build(prefix / "share/kerf/examples" / example, f"-DCMAKE_PREFIX_PATH={prefix}", *flags)
    report = run_cases(prefix / "bin/kerf", "--suite", f"build/{example}")
    assert [case["status"] for case in report["cases"]] == ["ok" if HAS_GPU else "skipped"] * count
    assert report["build"]["fast_math"] is fast_math
    assert report["build"]["compiler"].startswith("nvcc 1")


@pytest.mark.skipif(not WITH_CUDA, reason="a CPU-only build")
def test_a_google_benchmark_file_builds_against_the_package(prefix):
    build(prefix / "share/kerf/examples/google_benchmark", f"-DCMAKE_PREFIX_PATH={prefix}")
    names = call(prefix / "bin/kerf", "list", "--suite", "build/adopted").split()
    assert names == ["BM_Scale/1048576/real_time", "BM_Scale/67108864/real_time"]


def package(generator, pattern):
    call("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", Path.cwd())
    (file,) = Path().glob(pattern)
    return file


def test_the_archive_works_wherever_it_is_unpacked():
    shutil.unpack_archive(package("TGZ", "*.tar.gz"), "unpacked")
    (kerf,) = Path("unpacked").glob("*/bin/kerf")
    assert_runs_the_main_job(kerf)


@pytest.mark.skipif(
    not shutil.which("dpkg-shlibdeps") or "CONDA_PREFIX" in os.environ,
    reason="not built against Debian's libraries",
)
def test_the_debian_package_works_and_names_its_libraries():
    deb = package("DEB", "*.deb")
    assert "libsimdjson" in call("dpkg-deb", "--field", deb, "Depends")
    call("dpkg-deb", "--extract", deb, "root")
    assert_runs_the_main_job("root/usr/bin/kerf")


@pytest.mark.skipif(
    not os.environ.get("CI") or not (ROOT / ".git").exists(),
    reason="it builds the last commit again: set CI=true in a git checkout",
)
def test_fetch_content_builds_kerf_inside_another_project():
    commit = call("git", "-C", ROOT, "rev-parse", "HEAD").strip()
    Path("CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(user LANGUAGES CXX)
        include(FetchContent)
        FetchContent_Declare(kerf GIT_REPOSITORY "{ROOT.as_uri()}" GIT_TAG {commit})
        FetchContent_MakeAvailable(kerf)
        add_executable(host_sum "{ROOT}/examples/host_sum/host_sum.cpp")
        target_link_libraries(host_sum PRIVATE kerf::bench)
        """)
    # Without CUDA, which also keeps the CPU-only build tested where there is a toolkit.
    build(".", "-DKERF_WITH_CUDA=OFF", "-DCMAKE_CXX_FLAGS_RELEASE=-O0")
    kerf = "build/_deps/kerf-build/bin/kerf"
    assert_runs_the_main_job(kerf)
    assert len(run_cases(kerf, "--suite", "build/host_sum")["cases"]) == 4
