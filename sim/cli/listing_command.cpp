#include <ostream>

#include "cli/command.h"
#include "config/build_machine.h"
#include "replay/formats.h"
#include "replay/replay.h"

namespace inflight::cli {
namespace {

class ListingCommand final : public Command {
 public:
  Usage usage() override {
    return {.name = "disassemble",
            .summary = "Print the text that findings' line numbers refer to",
            .flags = request_flags(request_)};
  }

  ExitStatus run(const std::vector<std::string>& operands, const Console& console) override {
    const std::shared_ptr<const Input> input = replay::open_input(operands.front());
    const std::string isa =
        request_.config.empty()
            ? input->target()
            : config::build_machine(replay::settings_for(request_, input->target())).isa;
    console.out << input->listing(isa, request_.launch.kernel);
    return ExitStatus::clean;
  }

 private:
  launch::Request request_;
};

}  // namespace

std::unique_ptr<Command> listing_command() { return std::make_unique<ListingCommand>(); }

}  // namespace inflight::cli
