#pragma once

#include "harness/trace/import/database.hpp"
#include "harness/trace/trace.hpp"

namespace kerf::import {

bool is_nsys_export(const Database& database);

/// Reads what `nsys export --type sqlite` writes. The environment, user and host that it also
/// holds are never read.
Trace read_nsys(const Database& database);

}  // namespace kerf::import
