// Declarations of parameters and of the launch.

#include <fmt/core.h>

#include "frontend/trace/overrides.h"

namespace inflight::trace {
namespace {

using Effect = Step::Effect;

/// The outline has read it already.
Effect header(Reader& in) {
  in.take(in.rest().size());
  return {};
}

Effect param(Reader& in) {
  const std::string name(in.name());
  in.expect("=");
  const std::int64_t declared = in.constant();
  in.names.define(name, given_parameter(in, name).value_or(declared));
  return {};
}

Effect require(Reader& in) {
  const std::string_view condition = in.rest();
  if (in.constant() == 0) throw TextError(fmt::format("the trace requires {}", condition));
  return {};
}

Effect launch_size(Reader& in, std::string_view name, std::uint32_t& size, std::int64_t most,
                   bool overridden) {
  const Script& script = in.script;
  if (in.names.was_used(name) || !script.region_names.empty() ||
      std::ranges::any_of(script.sites, [](const Site& site) { return !site.mnemonic.empty(); })) {
    throw TextError(fmt::format(
        "declare the number of {} before it is used, and before buffers and instructions", name));
  }
  const auto declared =
      require_within(in.constant(), 1, most, fmt::format("the number of {}", name));
  if (!overridden) size = static_cast<std::uint32_t>(declared);
  return {};
}

Effect grid(Reader& in) {
  return launch_size(in, "workgroups", in.script.launch.workgroups, Launch::kMaxWorkgroups,
                     in.options.grid.has_value());
}

Effect waves(Reader& in) {
  return launch_size(in, "waves", in.script.launch.waves, UINT16_MAX, in.options.block.has_value());
}

Effect devices(Reader& in) {
  return launch_size(in, "devices", in.script.launch.devices, Launch::kMaxDevices,
                     in.options.devices.has_value());
}

Effect cluster(Reader& in) {
  return launch_size(in, "workgroups in a cluster", in.script.launch.cluster, Launch::kMaxCluster,
                     in.options.cluster.has_value());
}

Effect coprocessor(Reader& in) {
  if (in.machine.coprocessor.units == 0) throw TextError(in.machine.name + " has no coprocessor");
  in.script.launch.on_coprocessor = true;
  return {};
}

Effect split_workgroups(Reader& in) {
  in.script.launch.splits_workgroups = true;
  return {};
}

Effect registers(Reader& in) {
  in.script.launch.vector_registers =
      require_unsigned<std::uint16_t>(in.constant(), "the number of registers");
  return {};
}

Effect schedule(Reader& in) {
  const bool is_late = in.accept_keyword("late");
  if (!is_late) in.expect_keyword("early");
  in.script.launch.schedule = is_late ? Schedule::late : Schedule::early;
  return {};
}

Effect incomplete(Reader& in) {
  in.script.remarks.push_back(
      {Remark::Level::incomplete, "not-understood", in.step.line, in.quoted()});
  return {};
}

constexpr Statement kLaunchDeclarations[] = {
    {"version", header},         {"chip", header},       {"param", param},
    {"require", require},        {"grid", grid},         {"waves", waves},
    {"cluster", cluster},        {"devices", devices},   {"coprocessor", coprocessor},
    {"registers", registers},    {"schedule", schedule}, {"incomplete", incomplete},
    {"split", split_workgroups},
};

}  // namespace

std::span<const Statement> launch_declarations() { return kLaunchDeclarations; }

}  // namespace inflight::trace
