#include <fcntl.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "harness/capture/host/host_sampler.hpp"
#include "harness/capture/system.hpp"
#include "harness/trace/trace_file.hpp"
#include "tests/support/paths.hpp"

// Outside any namespace, so that their names are plain.

[[gnu::noinline]] void burn_cycles() {
  const auto used_ns = [] { return kerf::capture::now_ns(CLOCK_THREAD_CPUTIME_ID); };
  volatile double sum = 0;
  for (const auto until_ns = used_ns() + 150'000'000; used_ns() < until_ns;) {
    for (int i = 0; i < 1'000'000; ++i) sum = sum + i;
  }
}

/// Its array gives it a frame pointer, which the kernel does not report for a waiting thread.
[[gnu::noinline]] int doze(int milliseconds) {
  auto* scratch = static_cast<volatile char*>(__builtin_alloca(milliseconds));
  scratch[0] = 1;
  return poll(nullptr, 0, milliseconds) + scratch[0] - 1;
}

[[gnu::noinline]] bool save_frames(int file) {
  static const std::string frame(1 << 20, 'x');
  const auto until_ns = kerf::capture::now_ns(CLOCK_THREAD_CPUTIME_ID) + 150'000'000;
  while (kerf::capture::now_ns(CLOCK_THREAD_CPUTIME_ID) < until_ns) {
    if (pwrite(file, frame.data(), frame.size(), 0) != std::ssize(frame)) return false;
  }
  return true;
}

[[gnu::noinline]] bool take_step(int file) {
  burn_cycles();
  bool undisturbed = save_frames(file);
  for (int i = 0; i < 3; ++i) undisturbed &= doze(50 + i) == 0;
  return undisturbed;
}

namespace kerf::capture {
namespace {

TEST(HostSampler, NamesWhatAThreadDoesAndInterruptsNothing) {
  if (!StackTimer(this_thread(), HostSampler::kPeriodNs).works()) {
    GTEST_SKIP() << "stacks need x86-64 and Linux 5.10";
  }
  const test::Scratch scratch;
  const int file = open(scratch.file("frames", "").c_str(), O_WRONLY);
  TraceSink sink(scratch.path() / "t.kerf", {});
  const Window window({}, 0);
  HostSampler sampler(sink, window);
  sampler.watch(this_thread());
  EXPECT_TRUE(take_step(file));
  sampler.stop();
  close(file);
  sink.finish(now_ns());

  const Trace trace = read_trace_file(scratch.path() / "t.kerf");
  std::map<HostState, std::map<std::string, int>> seen;
  for (const auto& sample : trace.samples) {
    ++seen[sample.state][(*trace.names)[sample.function] + " in " + (*trace.names)[sample.caller]];
  }
  const auto commonest = [&](HostState state) {
    const auto& counts = seen.at(state);
    return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })
        ->first;
  };
  EXPECT_EQ(commonest(HostState::computing), "burn_cycles in take_step");
  EXPECT_EQ(commonest(HostState::file_io), "save_frames in take_step");
  EXPECT_EQ(commonest(HostState::asleep), "doze in take_step");
  EXPECT_EQ(trace.sample_period_ns, HostSampler::kPeriodNs);
}

TEST(HostSampler, GoesOnWhileThreadsComeAndGo) {
  const test::Scratch scratch;
  TraceSink sink(scratch.path() / "t.kerf", {});
  const Window window({}, 0);
  HostSampler sampler(sink, window);
  for (int i = 0; i < 100; ++i) {
    std::thread([&] {
      sampler.watch(this_thread());
      doze(1 + i % 4);
    }).join();
  }
  sampler.stop();
  sink.finish(now_ns());
  const Trace trace = read_trace_file(scratch.path() / "t.kerf");
  EXPECT_EQ(trace.problems, std::vector<std::string>{});
  EXPECT_FALSE(trace.samples.empty());
}

std::tuple<HostState, std::string, std::string> describe(const std::vector<Frame>& frames,
                                                         Wait wait = Wait::nothing) {
  const HostActivity activity = describe_activity(frames, wait);
  return {activity.state, activity.function, activity.caller};
}

TEST(HostActivity, ALibraryIsNamedByTheFunctionThatTheProgramCalled) {
  EXPECT_EQ(describe({{"libc.so.6", "pwrite"},
                      {"libhdf5.so", "H5Dwrite"},
                      {"libnetcdf.so", "nc_put_vara_float"},
                      {"app", "_ZN6Writer4saveEid.isra.0", true},
                      {"app", "main", true}}),
            std::tuple(HostState::file_io, "nc_put_vara_float", "Writer::save"));
}

TEST(HostActivity, ALanguagesRuntimeIsLookedThrough) {
  EXPECT_EQ(describe({{"libc.so.6", ""},
                      {"libgfortran.so.5", "_gfortran_transfer_array"},
                      {"app", "__output_MOD_write_frame", true},
                      {"app", "MAIN__", true}}),
            std::tuple(HostState::file_io, "output::write_frame", "MAIN__"));
}

TEST(HostActivity, MpiIsMpiWhetherItSpinsOrSleeps) {
  const std::vector<Frame> frames = {{"libc.so.6", "sched_yield"},
                                     {"libopen-pal.so", "opal_progress"},
                                     {"libmpi.so.40", "PMPI_Barrier"},
                                     {"MPI.cpython.so", "wrapper"},
                                     {"python3", "", true}};
  EXPECT_EQ(describe(frames), std::tuple(HostState::mpi, "MPI_Barrier", ""));
  EXPECT_EQ(describe(frames, Wait::other), describe(frames));
}

TEST(HostActivity, ReadingAPipeIsWaitingAndNotFileInput) {
  EXPECT_EQ(describe({{"libc.so.6", "read"}, {"python3.12", "os_read", true}}, Wait::other),
            std::tuple(HostState::asleep, "Python code", ""));
}

TEST(HostActivity, CudaIsALibraryEvenWhenLinkedInAndItsWritesAreNotFileOutput) {
  EXPECT_EQ(describe({{"libc.so.6", "write"},
                      {"libcuda.so.1", ""},
                      {"app", "libcudart_static_4d8b", true},
                      {"app", "cudaLaunchHostFunc", true},
                      {"app", "advance", true}}),
            std::tuple(HostState::computing, "cudaLaunchHostFunc", "advance"));
}

TEST(HostActivity, StrippedCodeIsNamedByItsFileAndUnknownCodeByNothing) {
  EXPECT_EQ(describe({{"libsolver.so", ""}, {"app", "", true}}),
            std::tuple(HostState::computing, "libsolver.so", ""));
  EXPECT_EQ(describe({Frame{}}), std::tuple(HostState::computing, "", ""));
}

}  // namespace
}  // namespace kerf::capture
