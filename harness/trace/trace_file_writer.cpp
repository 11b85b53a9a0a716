#include "harness/trace/trace_file_writer.hpp"

namespace kerf::trace_file {
namespace {

// A program may name every range differently. A name that was forgotten is just written again.
constexpr std::size_t kRememberedNames = 1 << 15;

}  // namespace

Writer::Writer(const Begin& begin) : origin_ns_(begin.origin_ns), bytes_(kMagic) {
  bytes_.push_back(kVersion);
  bytes_.resize(kHeaderBytes);
  add(begin);
}

NameId Writer::name(std::string_view text) {
  if (text.empty()) return 0;
  if (const auto known = ids_.find(text); known != ids_.end()) return known->second;
  if (ids_.size() == kRememberedNames) ids_.clear();
  add(Name{std::string(text)});
  return ids_.emplace(text, ++names_written_).first->second;
}

std::uint32_t Writer::launch(const Launch& launch) {
  add(launch);
  return launches_written_++;
}

}  // namespace kerf::trace_file
