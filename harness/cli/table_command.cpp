#include <sys/ioctl.h>
#include <unistd.h>

#include <memory>

#include "harness/cli/commands.hpp"
#include "harness/cli/report_of.hpp"
#include "reports/error.hpp"
#include "reports/files.hpp"
#include "reports/report_file.hpp"
#include "reports/tables/precision_table.hpp"

namespace kerf::cli {
namespace {

struct TableOptions {
  std::vector<std::filesystem::path> reports;
  std::string format = "text";
  std::filesystem::path output = "-";
  double most_error = kDefaultMostError;
  std::size_t width = 0;
};

/// Away from a terminal a row stays on one line, for grep and diff.
std::size_t text_width(const TableOptions& options) {
  if (options.width > 0) return options.width;
  winsize terminal{};
  const bool is_terminal =
      options.output == "-" && ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) == 0;
  return is_terminal && terminal.ws_col > 0 ? terminal.ws_col : SIZE_MAX;
}

std::string render(const PrecisionTable& table, const TableOptions& options) {
  if (options.format == "markdown") return to_markdown(table);
  if (options.format == "csv") return to_csv(table.data);
  if (options.format == "latex") return to_latex(table);
  return to_text(table, text_width(options));
}

}  // namespace

Action table_command(CLI::App& command) {
  const auto options = std::make_shared<TableOptions>();
  command.description("Set FP32 against FP64, and one device against another");
  command.footer("Example: kerf table h100.json rtx4090.json --format latex -o table.tex");
  command.add_option("REPORT", options->reports, "Reports of `kerf run`, or their folders")
      ->required();
  command.add_option("--format", options->format, "The form of the table")
      ->check(CLI::IsMember({"text", "markdown", "csv", "latex"}))
      ->capture_default_str();
  command.add_option("-o,--output", options->output, "A file, in place of standard output");
  command
      .add_option("--max-error", options->most_error,
                  "Mark an answer as inaccurate above this relative L2 error")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  command.add_option("--width", options->width, "Columns of text; by default the terminal's");
  return [options] {
    for (auto& path : options->reports) path = report_of(path);
    refuse_to_overwrite(options->output, options->reports);
    std::vector<NamedReport> reports;
    for (const auto& path : options->reports) {
      reports.push_back({path.string(), read_run_report(path)});
      if (reports.back().report.cases.empty())
        throw InputError(path.string() + ": it has no cases");
    }
    write_file(options->output, render(precision_table(reports, options->most_error), *options));
    return kFine;
  };
}

}  // namespace kerf::cli
