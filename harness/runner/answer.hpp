#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "reports/run_report.hpp"

namespace kerf {

inline constexpr std::size_t kAnswerLimitBytes = std::size_t{4} << 30;

enum class RawType : std::uint8_t { float16, float32, float64 };

/// A case's result, to be compared with its fp64 twin's.
struct Answer {
  std::vector<double> values;
  /// More than the number of `values` if they are a sample.
  std::int64_t of_values = 0;
  /// Where the file states one: "(3, 64)".
  std::optional<std::string> shape;
  std::optional<std::string> note;
};

/// Reads a .npy file, numbers as text, or else raw floats. Throws InputError, naming the file.
Answer read_answer(const std::filesystem::path& path, std::optional<RawType> raw_type);

std::vector<double> decode_raw(std::string_view bytes, RawType type);

Accuracy compare_answers(const Answer& answer, const Answer& reference, std::string reference_id);

}  // namespace kerf
