#pragma once

#include <string_view>

namespace kerf::capture {

/// Whether a call can give the GPU work or keep it waiting. Recording the others, such as
/// cudaGetDevice, would double the cost of tracing a framework.
bool is_worth_tracing(std::string_view plain_name);

}  // namespace kerf::capture
