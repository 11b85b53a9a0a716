#include "harness/trace/import/database.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sqlite3.h>

#include <set>
#include <vector>

#include "reports/error.hpp"
#include "reports/format.hpp"
#include "reports/utf8.hpp"

namespace kerf::import {
namespace {

[[noreturn]] void fail_damaged() {
  throw InputError(
      "the SQLite file is cut short or damaged\n  hint: export it again, or copy it again");
}

[[noreturn]] void fail(sqlite3* connection) {
  const int code = sqlite3_errcode(connection);
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) fail_damaged();
  throw InputError("cannot read it: " + printable(sqlite3_errmsg(connection)));
}

}  // namespace

Rows::Rows(sqlite3_stmt* statement) : statement_(statement, sqlite3_finalize) {}

bool Rows::next() {
  if (!statement_) return false;
  const int status = sqlite3_step(statement_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) fail(sqlite3_db_handle(statement_.get()));
  return status == SQLITE_ROW;
}

void Rows::restart(std::int64_t value) {
  if (!statement_) return;
  sqlite3_reset(statement_.get());
  sqlite3_bind_int64(statement_.get(), 1, value);
}

std::int64_t Rows::operator[](int column) const {
  return sqlite3_column_int64(statement_.get(), column);
}

std::optional<std::int64_t> Rows::find(int column) const {
  if (sqlite3_column_type(statement_.get(), column) == SQLITE_NULL) return std::nullopt;
  return (*this)[column];
}

std::string Rows::text(int column) const {
  const auto* bytes = sqlite3_column_text(statement_.get(), column);
  return bytes == nullptr ? "" : valid_utf8(reinterpret_cast<const char*>(bytes));
}

Database::Database(const std::filesystem::path& path) : connection_(nullptr, sqlite3_close) {
  sqlite3* connection = nullptr;
  // An absolute path is never taken for a URI or for ":memory:".
  const int status = sqlite3_open_v2(std::filesystem::absolute(path).c_str(), &connection,
                                     SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  if (status != SQLITE_OK) fail(connection);
  // SQLite notices missing pages, but fills a partial last page with zeros.
  Rows page = query("PRAGMA page_size");
  if (page.next() && std::filesystem::file_size(path) % page[0] != 0) fail_damaged();
}

Rows Database::query(const std::string& sql) const {
  sqlite3_stmt* statement = nullptr;
  if (sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK) {
    fail(connection_.get());
  }
  return Rows(statement);
}

bool Database::has(std::string_view table) const {
  return query(
             fmt::format("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = '{}'", table))
      .next();
}

Rows Database::select(std::string_view table, std::initializer_list<std::string_view> columns,
                      std::size_t required, std::string_view condition) const {
  if (!has(table)) return Rows();
  std::set<std::string, std::less<>> present;
  for (Rows info = query(fmt::format("PRAGMA table_info({})", table)); info.next();) {
    present.insert(info.text(1));
  }
  std::vector<std::string> selected;
  for (const auto column : columns) {
    const bool is_present = present.contains(column);
    if (!is_present && selected.size() < required) {
      throw InputError(fmt::format("the table {} has no column \"{}\"", table, column));
    }
    selected.push_back(is_present ? fmt::format("[{}]", column) : "NULL");
  }
  return query(
      fmt::format("SELECT {} FROM {} WHERE {}", fmt::join(selected, ", "), table, condition));
}

}  // namespace kerf::import
