#pragma once

#include <filesystem>
#include <span>

#include "reports/error.hpp"

namespace kerf::cli {

/// Throws InputError if writing `output` would destroy one of `inputs`.
inline void refuse_to_overwrite(const std::filesystem::path& output,
                                std::span<const std::filesystem::path> inputs) {
  for (const auto& input : inputs) {
    if (std::error_code absent; equivalent(input, output, absent)) {
      throw InputError(output.string() + ": this is an input\n  hint: write to another file");
    }
  }
}

}  // namespace kerf::cli
