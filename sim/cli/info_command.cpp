#include <ostream>

#include "cli/command.h"
#include "replay/formats.h"
#include "report/inventory_text.h"
#include "report/json_report.h"

namespace inflight::cli {
namespace {

class InfoCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "info",
            .summary = "List a file's target, kernels and arguments",
            .flags = {format_flag(format_, {"text", "json"})}};
  }

  ExitStatus run(const std::vector<std::string>& operands, const Console& console) override {
    const std::shared_ptr<const Input> input = replay::open_input(operands.front());
    console.out << (format_ == "json" ? report::json_info(*input) : report::text_info(*input));
    return ExitStatus::clean;
  }

 private:
  std::string format_;
};

}  // namespace

std::unique_ptr<Command> info_command() { return std::make_unique<InfoCommand>(); }

}  // namespace inflight::cli
