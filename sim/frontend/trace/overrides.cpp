#include "frontend/trace/overrides.h"

#include <fmt/core.h>

#include "op/launch_options.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::trace {
namespace {

std::uint32_t given_count(std::uint64_t count, std::uint32_t most, std::string_view what) {
  return static_cast<std::uint32_t>(
      require_within(static_cast<std::int64_t>(count), 1, most, what));
}

}  // namespace

void require_parameters(const Outline& outline, const LaunchOptions& options) {
  std::vector<std::string> names;
  for (const auto& parameter : outline.parameters()) names.push_back(parameter.first);
  for (const auto& [name, value] : options.parameters) {
    if (std::ranges::count(names, name) > 0) continue;
    throw TextError(
        fmt::format("-D {}: the trace has no such parameter{}", name, suggestion(name, names)));
  }
}

std::optional<std::int64_t> given_parameter(const Reader& in, const std::string& name) {
  const auto given = in.options.parameters.find(name);
  if (given == in.options.parameters.end()) return std::nullopt;
  try {
    Reader text(given->second, in.script, in.names, in.options);
    const std::int64_t value = text.constant();
    text.expect_end();
    return value;
  } catch (const TextError& error) {
    throw TextError(fmt::format("-D {}={}: {}", name, given->second, error.what()));
  }
}

Launch initial_launch(const Machine& machine, const LaunchOptions& options) {
  Launch launch{.kernel = "main", .register_limit = 0};
  launch.scratchpad_bytes.resize(machine.spaces.size());
  if (options.shared_bytes) {
    if (machine.spaces.size() == 1) throw TextError("--shared: the chip has no scratchpad");
    launch.scratchpad_bytes[SpaceId{1}] = *options.shared_bytes;
  }
  if (options.grid) {
    launch.workgroups =
        given_count(volume(*options.grid), Launch::kMaxWorkgroups, "the number of workgroups");
  }
  if (options.block) {
    launch.waves = given_count(divide_up(volume(*options.block), machine.unit.wave_size),
                               UINT16_MAX, "the number of waves");
  }
  if (options.cluster)
    launch.cluster =
        given_count(volume(*options.cluster), Launch::kMaxCluster, "the size of a cluster");
  if (options.devices) {
    launch.devices = given_count(*options.devices, Launch::kMaxDevices, "the number of devices");
  }
  return launch;
}

void apply_data(Script& script, const LaunchOptions& options) {
  // With the number of words that there is room for.
  const auto data_of = [&](const std::string& name) -> std::pair<InitialData&, std::uint64_t> {
    if (const auto buffer = std::ranges::find(script.buffers, name, &Buffer::name);
        buffer != script.buffers.end())
      return {buffer->initial, buffer->bytes / 4};
    if (const auto flags = std::ranges::find(script.flags, name, &SyncVariables::name);
        flags != script.flags.end())
      return {flags->initial, flags->count};
    throw TextError(fmt::format("--data {}: the trace has no such buffer or flag{}", name,
                                suggestion(name, names_of(script.buffers))));
  };
  for (const auto& [name, listed] : options.data) {
    const auto [data, room] = data_of(name);
    data = listed_data(listed, room, name);
  }
  for (const auto& [place, listed] : options.device_data) {
    const auto [data, room] = data_of(place.first);
    require_within(place.second, 0, script.launch.devices - 1, "the device of --data");
    data.by_device[place.second] = listed_data(listed, room, place.first).listed;
  }
}

void apply_aliases(Script& script, const LaunchOptions& options) {
  auto& buffers = script.buffers;
  const auto first = first_aliases(options, buffers.size(), [&](const std::string& name) {
    const auto buffer = std::ranges::find(buffers, name, &Buffer::name);
    if (buffer != buffers.end() && buffer->space == SpaceId::global)
      return static_cast<std::size_t>(buffer - buffers.begin());
    throw TextError(fmt::format("--alias: the trace has no global buffer '{}'{}", name,
                                suggestion(name, names_of(buffers))));
  });
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    buffers[i].base = buffers[first[i]].base;
    buffers[i].device_stride = buffers[first[i]].device_stride;
  }
}

}  // namespace inflight::trace
