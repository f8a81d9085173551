#include "launch/request.h"

#include <fmt/core.h>

#include "launch/option_values.h"
#include "text/source_file.h"
#include "text/strings.h"

namespace inflight::launch {
namespace {

using Text = std::string_view;

constexpr std::int64_t kMostRepeats = 16;

void set_grid(Request& request, Text value) {
  LaunchOptions& launch = request.launch;
  launch.fill_chip = lower_case(value) == "full";
  launch.grid.reset();
  launch.grid_formulas.clear();
  if (launch.fill_chip) return;
  const std::vector<std::string> axes = split_formulas(value);
  const auto is_number = [](const std::string& axis) {
    return trim(axis).empty() || parse_real(trim(axis)) || parse_integer(trim(axis));
  };
  if (axes.size() > 3 || is_size_with_x(value) || std::ranges::all_of(axes, is_number)) {
    launch.grid = parse_dim3(value, 0);
  } else {
    launch.grid_formulas = axes;
  }
}

/// Splits "KEY=VALUE". A range is noted, and gives its least value.
std::pair<std::string, std::string> assign_number(Request& request, Text flag, Text text) {
  std::pair<std::string, std::string> assignment = parse_assignment(text);
  std::vector<Range>& ranges = request.launch.ranges;
  std::erase_if(ranges,
                [&](const Range& old) { return old.flag == flag && old.key == assignment.first; });
  if (!is_range(assignment.second)) return assignment;
  Range& range = ranges.emplace_back(parse_range(assignment.second));
  range.flag = flag;
  range.key = assignment.first;
  return {range.key, std::to_string(range.least)};
}

void set_data(Request& request, Text value) {
  auto [key, given] = parse_assignment(value);
  std::vector<std::int32_t> words = parse_data(given);
  if (const std::size_t colon = key.find(':'); colon != key.npos) {
    const std::size_t length = std::min(key.find('@', colon), key.size()) - colon;
    words = pack_data(words, lower_case(key.substr(colon + 1, length - 1)));
    key.erase(colon, length);
  }
  const std::size_t at = key.find('@');
  (at == key.npos
       ? request.launch.data[key]
       : request.launch.device_data[{key.substr(0, at), parse_count(key.substr(at + 1), 0)}]) =
      std::move(words);
}

void set_argument(Request& request, Text value) {
  const auto [key, given] = assign_number(request, "--arg", value);
  if (given.starts_with('@')) {
    request.launch.argument_bytes[key] = read_bytes(given.substr(1));
  } else {
    request.launch.arguments[key] = given;
  }
}

void set_branch(Request& request, Text value) {
  const auto [place, sides] = parse_assignment(value);
  const std::size_t at = place.find('@');
  BranchChoice& choice = request.launch.branches[parse_count(place.substr(0, at))];
  (at == place.npos ? choice.of_all : choice.by_wave[parse_count(place.substr(at + 1), 0)]) =
      parse_sides(sides);
}

template <check::Severity kSeverity>
void set_severity(Request& request, Text kinds) {
  for (const Text kind : split(kinds, ',')) request.check.severities[lower_case(kind)] = kSeverity;
}

constexpr RequestOption kOptions[] = {
    {"--config", "NAME|FILE", "The chip; by default the input's own target",
     [](Request& request, Text value) { request.config = value; }},
    {"--set", "PATH=VALUE", "Override a config value",
     [](Request& request, Text value) { request.overrides.emplace_back(value); }},
    {"-D", "NAME=VALUE", "A trace parameter",
     [](Request& request, Text value) {
       const auto [name, given] = parse_assignment(value);
       request.launch.parameters[name] = given;
     }},
    {"--kernel", "NAME", "The kernel or function, if the file has several",
     [](Request& request, Text value) { request.launch.kernel = value; }},
    {"--block", "X[,Y,Z]", "Threads a workgroup",
     [](Request& request, Text value) { request.launch.block = parse_dim3(value); }},
    {"--grid", "X[,Y,Z]|full",
     "Workgroups, as numbers or formulas of the arguments; 'full' fills every unit", set_grid},
    {"--cluster", "X[,Y,Z]", "Workgroups a cluster",
     [](Request& request, Text value) { request.launch.cluster = parse_dim3(value); }},
    {"--shared", "BYTES", "Dynamic LDS or shared memory",
     [](Request& request, Text value) { request.launch.shared_bytes = parse_bytes(value); }},
    {"--registers", "N", "A thread's registers, which PTX does not say",
     [](Request& request, Text value) {
       request.launch.thread_registers = parse_bounded(value, 1, 255);
     }},
    {"--spills", "BYTES", "What a thread spills to local memory, which PTX does not say",
     [](Request& request, Text value) {
       request.launch.spilled_bytes = parse_bounded(value, 0, 512 << 10);
     }},
    {"--devices", "N", "Chips",
     [](Request& request, Text value) { request.launch.devices = parse_count(value); }},
    {"--arg", "INDEX=VALUE",
     "A kernel argument, by index from 0 or by name; any:LO..HI[:STEP] checks a range",
     set_argument},
    {"--data", "INDEX[:TYPE][@DEVICE]=VALUES",
     "The integers behind a pointer: 1,5,3 or 0..7 or 0*128 or @FILE", set_data},
    {"--alias", "A=B[+BYTES]", "Two pointer or memref parameters are one buffer",
     [](Request& request, Text value) {
       request.launch.aliases.push_back(parse_assignment(value));
     }},
    {"--outputs", "N", "How many of a Mosaic kernel's operands are outputs",
     [](Request& request, Text value) { request.launch.outputs = parse_count(value, 0); }},
    {"--split-axis", "N", "The parallel axis of a Mosaic grid that the cores share out",
     [](Request& request, Text value) { request.launch.split_axis = parse_count(value, 0); }},
    {"--repeat", "N", "Check this many launches back to back",
     [](Request& request, Text value) {
       request.check.repeats = parse_bounded(value, 1, kMostRepeats);
     }},
    {"--kernarg", "OFFSET=INT", "Four argument bytes, by offset",
     [](Request& request, Text value) {
       const auto [offset, given] = assign_number(request, "--kernarg", value);
       request.launch.argument_words[parse_count(offset, 0)] = parse_word(given);
     }},
    {"--reg", "NAME=INT", "A register at the start, such as v2=0",
     [](Request& request, Text value) {
       const auto [name, given] = assign_number(request, "--reg", value);
       request.launch.registers[name] = parse_word(given);
     }},
    {"--tensor-map", "INDEX=BOX",
     "The box of a tensor map, such as 0=64x64xf16; 5+128 is 128 bytes into parameter 5",
     [](Request& request, Text value) {
       const auto [key, given] = parse_assignment(value);
       request.launch.tensor_maps[key] = given;
     }},
    {"--branch", "LINE=taken|not-taken", "Decide a branch on loaded data", set_branch},
    {"--assume", "", "Choose values for the inputs that are needed and not given, and list them",
     [](Request& request, Text /*value*/) { request.launch.assume = true; }},
    {"--dmas-in-order", "", "Assume that one core's DMAs on one semaphore finish in order",
     [](Request& request, Text /*value*/) { request.check.dmas_in_order = true; }},
    {"--exact", "", "Time every unit of a large launch, and estimate nothing",
     [](Request& request, Text /*value*/) { request.exact = true; }},
    {"--classes-from", "N",
     "From this many workgroups on, interpret one for each class; 0 for never (32)",
     [](Request& request, Text value) {
       const auto fewest = static_cast<std::uint32_t>(parse_bounded(value, 0, UINT32_MAX));
       request.check.fewest_for_classes = fewest == 0 ? UINT32_MAX : fewest;
     }},
    {"--max-instructions", "N", "Take a workgroup that runs longer to loop for ever",
     [](Request& request, Text value) {
       request.check.instruction_limit = parse_bounded(value, 1, INT64_MAX);
     }},
    {"--search-budget", "N", "Stop searching for other paths after this many instructions",
     [](Request& request, Text value) {
       request.check.search_budget = parse_bounded(value, 1, INT64_MAX);
     }},
    {"--warn", "KIND", "Make a kind of finding a warning", set_severity<check::Severity::warning>},
    {"--error", "KIND", "Make a kind of finding an error", set_severity<check::Severity::error>},
    {"--ignore", "KIND", "Leave a kind of finding out", set_severity<check::Severity::ignored>},
};

const RequestOption& find_option(Text flag) {
  std::vector<std::string> flags;
  for (const RequestOption& option : kOptions) {
    if (option.flag == flag) return option;
    flags.emplace_back(option.flag);
  }
  throw TextError(fmt::format("unknown option '{}'{}", flag, suggestion(flag, flags)));
}

}  // namespace

std::span<const RequestOption> request_options() { return kOptions; }

void apply_option(Request& request, Text flag, Text value) {
  try {
    find_option(flag).apply(request, trim(value));
  } catch (const TextError& error) {
    throw InputError(fmt::format("{} {}: {}", flag, value, error.what()));
  }
}

std::vector<Option> pair_options(std::span<const std::string> words) {
  std::vector<Option> options;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (word->starts_with('@')) {
      options.push_back({"@", word->substr(1)});
      continue;
    }
    const RequestOption& known = find_option(*word);
    Option& option = options.emplace_back(Option{*word});
    if (known.value.empty()) continue;
    if (++word == words.end()) throw TextError(fmt::format("{} needs {}", known.flag, known.value));
    option.value = *word;
  }
  return options;
}

void apply_options(Request& request, std::span<const std::string> words) {
  try {
    for (const Option& option : pair_options(words))
      apply_option(request, option.flag, option.value);
  } catch (const TextError& error) {
    throw InputError(error.what());
  }
}

LaunchOptions with_options(LaunchOptions launch, std::span<const Option> options) {
  Request request{.launch = std::move(launch)};
  for (const Option& option : options) apply_option(request, option.flag, option.value);
  return std::move(request.launch);
}

}  // namespace inflight::launch
