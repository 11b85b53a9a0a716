#pragma once

#include "reports/machine.hpp"

namespace kerf {

/// A Machine with its CPU filled in.
Machine describe_host();

/// What a process could still allocate, under its control group's limit if it has one.
double available_host_bytes();

}  // namespace kerf
