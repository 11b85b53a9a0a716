// A suite that needs no GPU: two ways to sum, and what each costs in time and accuracy.

#include <kerf/bench.hpp>
#include <numeric>

template <class T, class Sum>
void measure_sum(kerf::Case& c, Sum sum) {
  const std::vector<T> values(c.integer("n"), T(0.125));
  std::vector<T> total(1);
  c.work({.flops = static_cast<double>(values.size())});
  c.measure([&] { total[0] = sum(values); });
  c.check(total, std::vector{0.125 * static_cast<double>(values.size())}, 0);
}

int main(int argc, char** argv) {
  kerf::Registry suite;
  suite.add("sum", "adds up n values")
      .integer("n", {100'000}, {.summary = "values", .min = 1})
      .variant({.name = "in_order", .on_cpu = true},
               []<class T>(kerf::Case& c) {
                 measure_sum<T>(c,
                                [](auto& v) { return std::accumulate(v.begin(), v.end(), T{}); });
               })
      .variant({.name = "any_order", .on_cpu = true}, []<class T>(kerf::Case& c) {
        measure_sum<T>(c, [](auto& v) { return std::reduce(v.begin(), v.end()); });
      });
  return kerf::run_suite(suite, argc, argv);
}
