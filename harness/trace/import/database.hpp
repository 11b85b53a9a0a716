#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace kerf::import {

/// A cursor. Columns are numbered in the order in which they were asked for.
class Rows {
 public:
  explicit Rows(sqlite3_stmt* statement = nullptr);

  bool next();
  /// Starts again, with `value` for the query's one parameter.
  void restart(std::int64_t value);

  /// 0 for NULL.
  [[nodiscard]] std::int64_t operator[](int column) const;
  [[nodiscard]] std::optional<std::int64_t> find(int column) const;
  /// As valid UTF-8; empty for NULL.
  [[nodiscard]] std::string text(int column) const;

 private:
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
};

/// An SQLite file, read only, in which any table or column may be absent.
class Database {
 public:
  explicit Database(const std::filesystem::path& path);

  [[nodiscard]] bool has(std::string_view table) const;
  /// An absent table has no rows, and an absent column is NULL. The first `required` columns must
  /// be there. Names are kerf's own constants, and go into the query as they are.
  [[nodiscard]] Rows select(std::string_view table, std::initializer_list<std::string_view> columns,
                            std::size_t required = 0, std::string_view condition = "1") const;

 private:
  [[nodiscard]] Rows query(const std::string& sql) const;

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

}  // namespace kerf::import
