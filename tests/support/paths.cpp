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

Scratch::Scratch() {
  std::string pattern = fs::temp_directory_path() / "kerf-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path Scratch::file(const std::string& name, std::string_view text) const {
  std::ofstream(path_ / name, std::ios::binary) << text;
  return path_ / name;
}

}  // namespace kerf::test
