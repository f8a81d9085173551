#include "cli/examples.h"

#include <filesystem>
#include <ostream>
#include <set>

#include "cli/command.h"
#include "text/strings.h"

namespace inflight::cli {
namespace {

constexpr std::string_view kExamplePrefix = "example:";

std::filesystem::path examples_folder() {
  const auto prefix = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  const auto installed = prefix / "share/inflight/traces";
  return std::filesystem::exists(installed) ? installed : prefix / "traces";
}

class ExamplesCommand final : public Command {
 public:
  Usage usage() override { return {"examples", "List the example inputs", "", 0, 0}; }

  ExitStatus run(const std::vector<std::string>& /*operands*/, const Console& console) override {
    const std::filesystem::path folder = examples_folder();
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (entry.is_regular_file()) names.insert(entry.path().lexically_relative(folder));
    }
    console.out << "In " << folder.string() << ":\n";
    for (const std::string& name : names) console.out << "  " << kExamplePrefix << name << '\n';
    return ExitStatus::clean;
  }
};

}  // namespace

std::string with_example_path(const std::string& argument) {
  std::string_view name = argument;
  const bool names_options = consume_prefix(name, "@");
  if (!consume_prefix(name, kExamplePrefix)) return argument;
  return (names_options ? "@" : "") + (examples_folder() / name).string();
}

std::unique_ptr<Command> examples_command() { return std::make_unique<ExamplesCommand>(); }

}  // namespace inflight::cli
