#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "harness/trace/import/read_trace.hpp"
#include "reports/error.hpp"
#include "tests/support/paths.hpp"

namespace kerf::test {

/// Passes if reading `path` is refused with its name, and with `cause` in the message.
inline testing::AssertionResult is_refused(const std::filesystem::path& path,
                                           std::string_view cause) {
  try {
    read_trace(path);
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    if (message.starts_with(path.string() + ": ") && message.find(cause) != message.npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << message;
  }
  return testing::AssertionFailure() << "it was read";
}

template <class Record>
const std::string& name_of(const Trace& trace, const Record& record) {
  return (*trace.names)[record.name];
}

}  // namespace kerf::test
