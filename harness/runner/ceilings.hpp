#pragma once

#include "harness/runner/suite_program.hpp"

namespace kerf {

/// Times the built-in suite's `ceilings` workload on the plan's device. Throws InputError if any
/// of it fails.
Ceilings measure_ceilings(const SuiteProgram& built_in, protocol::Plan plan,
                          const std::function<void(const std::string& id)>& on_start);

}  // namespace kerf
