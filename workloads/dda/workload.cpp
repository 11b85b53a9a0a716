#include "workloads/dda/workload.hpp"

#include <limits>

#include "workloads/dda/cost.hpp"
#include "workloads/dda/verify.hpp"

namespace kerf::dda {
namespace {

template <class T, class MakeSystem>
void run(Case& c, const MakeSystem& make_system) {
  const Problem problem = problem_from(c.params());
  std::unique_ptr<System> system = make_system(problem);
  Convergence convergence;
  c.measure([&] { convergence = system->run(); }, [&] { system->reset(); });
  c.work(nominal_work(problem, convergence.iterations, sizeof(T)));
  if (!c.checking()) return;

  const Vector result = system->result(result_stride(problem.particle.box, problem.solve));
  system = nullptr;
  verify(c, problem, result, convergence, std::numeric_limits<T>::epsilon());
}

template <class T>
void run_cpu(Case& c) {
  run<T>(c, [](const Problem& p) { return host_system(p, cpu_product<T>(p.particle)); });
}

template <class T>
void run_host_solver(Case& c) {
  run<T>(c, [&](const Problem& p) {
    return host_system(p, round_trip_product<T>(p.particle, c.stream()));
  });
}

template <class T>
void run_cufft(Case& c) {
  run<T>(c, [&](const Problem& p) {
    return device_system(p, padded_product<T>(p.particle, c.stream()), c.stream());
  });
}

template <class T>
void run_tuned(Case& c) {
  run<T>(c, [&](const Problem& p) {
    return device_system(p, pruned_product<T>(p.particle, c.stream()), c.stream());
  });
}

}  // namespace

void register_workload(Registry& registry) {
  Workload& dda = registry.add("dda", "Light scattering by the discrete dipole approximation");
  declare_params(dda);
  dda.variant({.name = "cpu",
               .summary = "pruned FFTs in vector registers, on all cores",
               .on_cpu = true,
               .footprint = cpu_footprint},
              []<class T>(Case& c) { run_cpu<T>(c); })
      .variant({.name = "host_solver",
                .summary = "the product on the GPU and the solver on the host, with copies between",
                .footprint = host_solver_footprint},
               []<class T>(Case& c) { KERF_ON_GPU(c, run_host_solver<T>(c)); })
      .variant({.name = "cufft",
                .summary = "padded 3D cuFFT, and the solver on the device",
                .footprint = cufft_footprint},
               []<class T>(Case& c) { KERF_ON_GPU(c, run_cufft<T>(c)); })
      .variant({.name = "tuned",
                .summary = "pruned FFTs, fused with the padding, the crop and an octant tensor",
                .footprint = tuned_footprint},
               []<class T>(Case& c) { KERF_ON_GPU(c, run_tuned<T>(c)); });
}

}  // namespace kerf::dda
