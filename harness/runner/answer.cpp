#include "harness/runner/answer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <regex>

#include "harness/runner/number_text.hpp"
#include "reports/error.hpp"
#include "reports/files.hpp"
#include "reports/format.hpp"
#include "reports/statistics.hpp"

namespace kerf {
namespace {

double from_half(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const double special = fraction == 0 ? INFINITY : NAN;
  const double size = exponent == 31 ? special
                                     : std::ldexp(exponent == 0 ? fraction : fraction + 1024,
                                                  std::max(exponent, 1) - 25);
  return bits >> 15 != 0 ? -size : size;
}

template <class T, class Convert>
std::vector<double> decode(std::string_view bytes, Convert convert) {
  if (bytes.size() % sizeof(T) != 0) {
    throw InputError(
        fmt::format("{} bytes are no whole number of {}-byte floats", bytes.size(), sizeof(T)));
  }
  std::vector<double> values(bytes.size() / sizeof(T));
  for (std::size_t i = 0; i < values.size(); ++i) {
    T stored;
    std::memcpy(&stored, bytes.data() + i * sizeof(T), sizeof(T));
    values[i] = convert(stored);
  }
  return values;
}

Answer parse_npy(std::string_view bytes) {
  const std::size_t header_start = bytes.size() > 6 && bytes[6] == 1 ? 10 : 12;
  std::uint32_t header_size = 0;
  if (bytes.size() >= header_start) std::memcpy(&header_size, bytes.data() + 8, header_start - 8);
  if (header_size > 4096 || bytes.size() < header_start + header_size) {
    throw InputError("the .npy header is cut or damaged");
  }
  const std::string header(bytes.substr(header_start, header_size));
  std::smatch type;
  std::smatch shape;
  if (!std::regex_search(header, type, std::regex(R"('descr':\s*'<(f2|f4|f8|c8|c16)')")) ||
      !std::regex_search(header, shape, std::regex(R"('shape':\s*(\([0-9, ]*\)))"))) {
    throw InputError("the .npy array is not of little-endian floats: " +
                     shorten(printable(header), 80));
  }
  const bool complex = type.str(1).starts_with('c');
  const int value_bytes = std::stoi(type.str(1).substr(1)) / (complex ? 2 : 1);
  const auto raw_type = value_bytes == 2   ? RawType::float16
                        : value_bytes == 4 ? RawType::float32
                                           : RawType::float64;
  Answer answer{.values = decode_raw(bytes.substr(header_start + header_size), raw_type),
                .shape = shape.str(1)};
  double expected = complex ? 2 : 1;
  for (const double extent :
       parse_numbers(std::regex_replace(*answer.shape, std::regex(","), " ")).values) {
    expected *= extent;
  }
  if (expected != static_cast<double>(answer.values.size())) {
    throw InputError(fmt::format("the shape {} needs {} values, and the file has {}", *answer.shape,
                                 expected, answer.values.size()));
  }
  if (header.find("'fortran_order': True") != std::string::npos)
    *answer.shape += " in Fortran order";
  return answer;
}

Answer parse_text(std::string_view text) {
  auto [values, columns] = parse_numbers(text);
  Answer answer{std::move(values)};
  // One row and one column are the same list, written two ways.
  if (columns > 1 && columns < answer.values.size()) {
    answer.shape = fmt::format("({}, {})", answer.values.size() / columns, columns);
  }
  return answer;
}

/// Text has no control characters but blanks and line ends; floats almost always do.
bool is_text(std::string_view bytes) {
  return std::ranges::none_of(bytes,
                              [](unsigned char c) { return c < 0x20 && (c < '\t' || c > '\r'); });
}

Answer parse_answer(std::string_view bytes, std::optional<RawType> raw_type) {
  if (bytes.starts_with("\x93NUMPY")) return parse_npy(bytes);
  if (is_text(bytes)) return parse_text(bytes);
  for (const auto& [magic, format] :
       std::initializer_list<std::pair<std::string_view, const char*>>{{"\x89HDF", "HDF5"},
                                                                       {"CDF\x01", "NetCDF"},
                                                                       {"CDF\x02", "NetCDF"},
                                                                       {"PK\x03\x04", "zip"},
                                                                       {"\x1F\x8B\x08", "gzip"}}) {
    if (bytes.starts_with(magic)) {
      throw InputError(fmt::format("a {} file; kerf reads text, raw floats and .npy", format));
    }
  }
  const auto is_utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  if (is_utf16 && std::ranges::count(bytes, '\0') * 3 > std::ssize(bytes)) {
    throw InputError("the file is UTF-16\n  hint: write it as UTF-8");
  }
  if (!raw_type) {
    throw InputError(
        R"(raw floats of unknown size; hint: "output": {"file": ..., "raw": "float32"})");
  }
  return {decode_raw(bytes, *raw_type)};
}

}  // namespace

std::vector<double> decode_raw(std::string_view bytes, RawType type) {
  if (type == RawType::float16) return decode<std::uint16_t>(bytes, from_half);
  if (type == RawType::float32) return decode<float>(bytes, std::identity{});
  return decode<double>(bytes, std::identity{});
}

Answer read_answer(const std::filesystem::path& path, std::optional<RawType> raw_type) {
  const auto bytes = read_file(path, kAnswerLimitBytes);
  try {
    auto answer = parse_answer(bytes, raw_type);
    if (answer.values.empty()) throw InputError("no line holds numbers alone");
    answer.of_values = std::ssize(answer.values);
    return answer;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.filename().string(), error.what()));
  }
}

Accuracy compare_answers(const Answer& answer, const Answer& reference, std::string reference_id) {
  Accuracy accuracy{
      .against = std::move(reference_id), .of_values = answer.of_values, .note = answer.note};
  if (answer.of_values != reference.of_values ||
      (answer.shape && reference.shape && answer.shape != reference.shape)) {
    const auto shape = [](const Answer& a) {
      return a.shape.value_or(fmt::format("{} values", a.of_values));
    };
    accuracy.note =
        fmt::format("the shapes differ: {} here, {} in fp64", shape(answer), shape(reference));
    return accuracy;
  }
  accuracy.values = std::ssize(answer.values);
  std::vector<double> errors;
  errors.reserve(answer.values.size());
  // Squares of doubles can overflow or vanish; a long double has the range.
  long double error_squares = 0;
  long double reference_squares = 0;
  for (std::size_t i = 0; i < answer.values.size(); ++i) {
    const double error = std::abs(answer.values[i] - reference.values[i]);
    if (!std::isfinite(error)) {
      ++accuracy.not_finite;
      continue;
    }
    errors.push_back(error);
    error_squares += static_cast<long double>(error) * error;
    reference_squares += static_cast<long double>(reference.values[i]) * reference.values[i];
  }
  if (errors.empty()) return accuracy;
  if (reference_squares > 0) {
    accuracy.relative_l2 = static_cast<double>(std::sqrt(error_squares / reference_squares));
  }
  accuracy.max_abs = std::ranges::max(errors);
  accuracy.median_abs = median(std::move(errors));
  return accuracy;
}

}  // namespace kerf
