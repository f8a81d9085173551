#include "report/inventory_text.h"

#include <fmt/core.h>

#include "config/build_machine.h"
#include "report/style.h"
#include "report/table.h"

namespace inflight::report {

std::string text_info(const Input& input) {
  std::string text =
      fmt::format("{} for {}\n", input.format(),
                  input.target().empty() ? "no particular chip" : printable(input.target()));
  for (const KernelInfo& kernel : input.kernels()) {
    text += fmt::format("\n{} {} (line {})\n", kernel.kind, printable(kernel.name, SIZE_MAX),
                        kernel.line);
    for (const auto& [name, value] : kernel.facts) {
      text += fmt::format("  {}: {}\n", printable(name), printable(value));
    }
    Table arguments("><<>>");
    arguments.add({"  index", "name", "kind", "offset", "size"});
    for (const ArgumentInfo& argument : kernel.arguments) {
      arguments.add({std::to_string(arguments.size() - 1), printable(argument.name),
                     printable(argument.kind), std::to_string(argument.offset),
                     std::to_string(argument.size)});
    }
    if (!kernel.arguments.empty()) text += arguments.text();
  }
  return text;
}

std::string text_settings(const config::Settings& settings) {
  constexpr std::size_t kValueWidth = 12;
  Table table("<<");
  for (const config::Setting& setting : settings.all()) {
    table.add(
        {setting.path,
         fmt::format("{:<{}}{}{}", printable(setting.value) + "  ", kValueWidth, setting.basis,
                     setting.source.empty() ? "" : ": " + printable(setting.source))});
  }
  return table.text();
}

std::string text_chips() {
  Table table("<<<");
  for (const std::string& name : config::built_in_names()) {
    const Machine machine = config::build_machine(config::Settings::load(name));
    table.add(
        {name, machine.description, machine.validated ? "validated on hardware" : "not validated"});
  }
  return table.text();
}

}  // namespace inflight::report
