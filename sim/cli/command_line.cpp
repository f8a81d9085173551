#include "cli/command_line.h"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>

#include "cli/examples.h"
#include "launch/option_values.h"
#include "text/strings.h"
#include "text/terminal.h"

namespace inflight::cli {
namespace {

/// Replaces each @FILE by the words in it.
std::vector<std::string> with_option_files(const std::vector<std::string>& arguments) {
  std::vector<std::string> words;
  for (const std::string& given : arguments) {
    const std::string argument = with_example_path(given);
    if (!argument.starts_with('@')) {
      words.push_back(argument);
      continue;
    }
    std::ranges::move(launch::read_words(argument.substr(1)), std::back_inserter(words));
  }
  return words;
}

void start_logging() {
  spdlog::set_default_logger(std::make_shared<spdlog::logger>(
      "inflight", std::make_shared<spdlog::sinks::stderr_sink_st>()));
  spdlog::set_level(spdlog::level::debug);
}

void add_subcommand(CLI::App& app, const Usage& usage, std::vector<std::string>& operands) {
  CLI::App* const subcommand = app.add_subcommand(usage.name, usage.summary);
  if (usage.most_operands > 0) {
    subcommand->add_option(usage.operand, operands)
        ->type_name("")
        ->expected(1, usage.most_operands)
        ->required(usage.least_operands > 0);
  }
  for (const Flag& flag : usage.flags) {
    CLI::Option* const option =
        flag.value.empty()
            ? subcommand->add_flag_callback(
                  flag.names, [take = flag.take] { take(""); }, flag.help)
            : subcommand->add_option_function<std::string>(flag.names, flag.take, flag.help)
                  ->type_name(flag.value);
    // Flags may repeat, and the later one wins.
    option->trigger_on_parse();
  }
  subcommand->add_flag_callback("--verbose", start_logging, "Log the time that each step takes");
}

ExitStatus dispatch(const std::vector<std::string>& arguments, const Console& console) {
  CLI::App app("Replays kernels on a model of an accelerator's async copy engines.", "inflight");
  app.set_version_flag("--version", "inflight " INFLIGHT_VERSION);
  app.require_subcommand(0, 1);
  app.footer("FILE may be - for standard input. @FILE reads options from a file.");
  std::vector<std::string> operands;
  std::map<std::string, std::unique_ptr<Command>> commands;
  for (const auto make : {run_command, check_command, fix_command, sweep_command, info_command,
                          listing_command, trace_command, config_command, examples_command}) {
    std::unique_ptr<Command> command = make();
    const Usage usage = command->usage();
    add_subcommand(app, usage, operands);
    commands[usage.name] = std::move(command);
  }

  std::vector<std::string> words = with_option_files(arguments);
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::Success& success) {
    app.exit(success, console.out, console.err);
    return ExitStatus::clean;
  }
  if (app.get_subcommands().empty()) {
    console.err << app.help();
    return ExitStatus::bad_input;
  }
  return commands.at(app.get_subcommands().front()->get_name())->run(operands, console);
}

}  // namespace

ExitStatus run(const std::vector<std::string>& arguments, const Console& console) {
  try {
    const ExitStatus status = dispatch(arguments, console);
    if (!console.out.flush()) throw InputError("the report could not be written");
    return status;
  } catch (const InputError& error) {
    console.err << without_controls(error.what(), "\n") << '\n';
  } catch (const std::exception& error) {
    console.err << without_controls(InputError(error.what()).what(), "\n") << '\n';
  }
  return ExitStatus::bad_input;
}

}  // namespace inflight::cli
