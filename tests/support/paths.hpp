#pragma once

#include <gtest/gtest.h>

#include <filesystem>

#include "reports/temporary_folder.hpp"

namespace kerf::test {

/// `relative` below the root of the checkout.
std::filesystem::path source_file(const std::filesystem::path& relative);
/// `relative` below the folder of outside material that may stand beside the checkout.
std::filesystem::path shared_file(const std::filesystem::path& relative);

class Scratch : public TemporaryFolder {
 public:
  /// Writes a file in the folder, and gives its path.
  [[nodiscard]] std::filesystem::path file(const std::string& name, std::string_view text) const;
};

}  // namespace kerf::test

#define KERF_REQUIRE_SHARED() \
  if (!std::filesystem::exists(kerf::test::shared_file(""))) GTEST_SKIP() << "../shared is absent"
