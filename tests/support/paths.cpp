#include "tests/support/paths.hpp"

#include <cstdlib>
#include <fstream>

namespace kerf::test {

namespace fs = std::filesystem;

fs::path source_file(const fs::path& relative) {
  // The variable lets test programs run from a copy of the checkout on another machine.
  const char* moved = std::getenv("KERF_SOURCE_DIR");
  return fs::path(moved != nullptr ? moved : KERF_SOURCE_DIR) / relative;
}

fs::path shared_file(const fs::path& relative) { return source_file("../shared") / relative; }

fs::path Scratch::file(const std::string& name, std::string_view text) const {
  std::ofstream(path() / name, std::ios::binary) << text;
  return path() / name;
}

}  // namespace kerf::test
