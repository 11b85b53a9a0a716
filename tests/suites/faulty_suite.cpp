// A suite on the CPU with one case for each way in which a case can end.

#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <kerf/bench.hpp>

namespace {

void misbehave(kerf::Case& c, const std::string& fault) {
  if (fault == "crash") {
    std::fputs("last words\n", stderr);
    std::signal(SIGSEGV, SIG_DFL);  // A sanitizer would turn it into an exit.
    std::raise(SIGSEGV);
  }
  if (fault == "exit") std::exit(0);
  if (fault == "throw") throw std::runtime_error("thrown on purpose");
  if (fault == "memory") throw std::bad_alloc();
  if (fault == "skip") c.skip("not today");
  if (fault == "hang") pause();
  // Only while timing, and only when the test asks: a run to be cut off.
  if (fault == "stall" && !c.checking() && std::getenv("KERF_TEST_STALL") != nullptr) {
    std::fclose(std::fopen(std::getenv("KERF_TEST_STALL"), "w"));
    pause();
  }
}

template <class T>
void thirds(kerf::Case& c) {
  const auto& fault = c.text("fault");
  misbehave(c, fault);
  std::vector<T> values(c.integer("n"));
  c.work({.flops = static_cast<double>(values.size())});
  c.measure(
      [&] {
        for (auto& value : values) value += T{1} / 3;
      },
      [&] { values.assign(values.size(), 0); });
  if (!c.checking()) return;
  if (fault == "wrong") values.back() = 1;
  if (fault == "nan") values.front() = NAN;
  c.check(values, std::vector<double>(values.size(), 1.0 / 3), 1e-6);
  c.output("first", values.front());
}

}  // namespace

int main(int argc, char** argv) {
  kerf::Registry registry;
  registry.add("thirds", "adds a third to each value")
      .integer("n", {1000}, {.min = 1})
      .integer("twice", {})
      .text("fault", {"none"},
            {.choices = {"none", "crash", "exit", "throw", "memory", "skip", "hang", "stall",
                         "wrong", "nan"}})
      .resolve([](kerf::Params& params) {
        if (params.integer("n") == 13) throw kerf::ParamError("n", "13 is unlucky");
        if (!params.has("twice")) params.set("twice", 2 * params.integer("n"));
      })
      .variant({.name = "cpu",
                .on_cpu = true,
                .footprint =
                    [](const kerf::Params& params, std::size_t value_bytes) {
                      return kerf::Footprint{
                          .host_bytes = static_cast<double>(params.integer("n") * value_bytes)};
                    }},
               []<class T>(kerf::Case& c) { thirds<T>(c); });
  return kerf::run_suite(registry, argc, argv);
}
