#include "frontend/trace/declarations.h"

#include <fmt/core.h>

#include <cmath>

#include "frontend/trace/tiles.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::trace {
namespace {

using Effect = Step::Effect;

constexpr std::int64_t kRegionBytes = region_base(1);
constexpr std::int64_t kMaxElements = 1 << 24;
constexpr std::size_t kMaxDimensions = 8;
constexpr std::uint32_t kMaxDevices = 4096;

/// The outline has read it already.
Effect header(Reader& in) {
  in.take(in.rest().size());
  return {};
}

std::int64_t given_value(Reader& in, const std::string& name, const std::string& text) {
  try {
    Reader given(text, in.script, in.names, in.options);
    const std::int64_t value = given.constant();
    given.expect_end();
    return value;
  } catch (const TextError& error) {
    throw TextError(fmt::format("-D {}={}: {}", name, text, error.what()));
  }
}

Effect param(Reader& in) {
  const std::string name(in.name());
  in.expect("=");
  std::int64_t value = in.constant();
  if (const auto given = in.options.parameters.find(name); given != in.options.parameters.end()) {
    value = given_value(in, name, given->second);
  }
  in.names.define(name, value);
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
  return launch_size(in, "devices", in.script.launch.devices, kMaxDevices,
                     in.options.devices.has_value());
}

Effect coprocessor(Reader& in) {
  if (in.machine.coprocessor.units == 0) throw TextError(in.machine.name + " has no coprocessor");
  in.script.launch.on_coprocessor = true;
  return {};
}

Effect registers(Reader& in) {
  in.script.launch.vector_registers =
      require_unsigned<std::uint16_t>(in.constant(), "the number of registers");
  return {};
}

/// Gives each device a region of global memory, unless "at ADDRESS" names one place for all.
void place_globally(Reader& in, const std::string& name, Address& base, Address& device_stride) {
  auto& names = in.script.region_names;
  if (in.accept_keyword("at")) {
    base = static_cast<Address>(in.constant());
    names.emplace(region_of(base), name);
    return;
  }
  const std::uint64_t first = names.empty() ? 1 : names.rbegin()->first + 1;
  if (first + in.script.launch.devices > region_of(INT64_MAX)) {
    throw TextError("no addresses are left above the buffers declared so far");
  }
  for (std::uint32_t i = 0; i < in.script.launch.devices; ++i) names.emplace(first + i, name);
  base = region_base(first);
  device_stride = kRegionBytes;
}

void place_on_chip(Reader& in, Buffer& buffer) {
  std::uint64_t& used = in.script.launch.scratchpad_bytes[buffer.space];
  const Machine::Space& space = in.machine.spaces[buffer.space];
  buffer.base = in.accept_keyword("at")
                    ? require_within(in.constant(), 0, kRegionBytes, "the address")
                    : round_up(used, std::max(space.bank_width, 4 * space.lanes));
  if (in.accept_keyword("unreserved")) return;
  used = std::max(used, buffer.base + buffer.bytes);
  if (used <= space.size) return;
  throw TextError(fmt::format("the launch does not fit {}: '{}' takes {} to {}, and there are {}",
                              in.machine.name, buffer.name, space.name, format_size(used),
                              format_size(space.size)));
}

SpaceId read_space(Reader& in) {
  const std::string name = in.keyword("a space, such as global or lds,");
  const auto& spaces = in.machine.spaces;
  if (name == "lds" && !find_named(spaces, name) && spaces.size() > 1) return SpaceId{1};
  return require_named(spaces, "space", name);
}

Effect buffer(Reader& in) {
  Buffer& buffer = in.script.buffers.emplace_back();
  buffer.name = in.name();
  buffer.space = read_space(in);
  buffer.bytes = 1;
  do {
    const std::uint64_t size = require_within(in.constant(), 0, kRegionBytes, "a buffer's size");
    buffer.dimensions.push_back(size);
    if (__builtin_mul_overflow(buffer.bytes, size, &buffer.bytes) || buffer.bytes > kRegionBytes ||
        buffer.dimensions.size() > kMaxDimensions) {
      throw TextError(fmt::format("a buffer is limited to {} and {} dimensions",
                                  format_size(kRegionBytes), kMaxDimensions));
    }
  } while (in.accept_keyword("x"));
  if (buffer.space == SpaceId::global) {
    place_globally(in, buffer.name, buffer.base, buffer.device_stride);
    if (buffer.base + buffer.bytes < buffer.base) throw TextError("the buffer ends beyond 2^64");
  } else {
    place_on_chip(in, buffer);
  }
  in.names.define(buffer.name, &buffer);
  return {};
}

std::uint32_t array_size(Reader& in) {
  if (!in.accept("[")) return 1;
  const std::int64_t count = require_within(in.constant(), 1, kMaxElements, "the array's size");
  in.expect("]");
  return static_cast<std::uint32_t>(count);
}

Effect words(Reader& in, Word::Kind kind) {
  Words words{.name = std::string(in.name()), .kind = kind};
  words.count = array_size(in);
  if (kind == Word::Kind::flag) {
    place_globally(in, words.name, words.first, words.device_stride);
  } else {
    words.first = in.script.declared_semaphores();
    require_within(static_cast<std::int64_t>(words.first + words.count), 1, kMaxElements,
                   "the number of semaphores");
  }
  if (in.accept("=")) words.start = require_within(in.constant(), INT32_MIN, UINT32_MAX, "a word");
  auto& table = kind == Word::Kind::flag ? in.script.flags : in.script.semaphores;
  in.names.define(words.name, &table.emplace_back(words));
  return {};
}

Effect barrier(Reader& in) {
  auto& table = in.script.barriers;
  Barriers barriers{.name = std::string(in.name()),
                    .first = table.empty() ? 1 : table.back().first + table.back().count};
  barriers.count = array_size(in);
  require_within(barriers.first, 1, kMaxElements, "the number of barriers");
  in.expect_keyword("members");
  barriers.members = require_unsigned<std::uint32_t>(in.constant(), "the number of members");
  barriers.in_memory = in.accept_keyword("polled");
  in.names.define(barriers.name, &table.emplace_back(barriers));
  return {};
}

void set_listed(InitialData& data, std::vector<std::int32_t> listed, std::uint64_t room,
                std::string_view name) {
  if (listed.size() > room) {
    throw TextError(fmt::format("{} given for '{}', which holds {}", counted(listed.size(), "word"),
                                name, room));
  }
  data = {.listed = std::move(listed)};
}

/// "data NAME = 1, 5, 3", or "data NAME[i] = EXPRESSION".
Effect data(Reader& in) {
  const std::string_view name = in.name("a buffer or a flag");
  auto* buffer = in.names.find<Buffer>(name);
  auto* words = in.names.find<Words>(name);
  if (buffer == nullptr && words == nullptr) in.names.fail(name, "buffer or flag");
  InitialData& initial = buffer != nullptr ? buffer->initial : words->initial;
  const std::uint64_t room = buffer != nullptr ? buffer->bytes / 4 : words->count;
  if (in.accept("[")) {
    require_within(static_cast<std::int64_t>(room) * in.script.launch.devices, 0, kMaxElements,
                   "the number of words on all devices");
    const std::size_t outer_names = in.names.mark();
    in.names.define(in.name(), Expression::Variable{kElement});
    in.expect("]");
    in.expect("=");
    initial = {.line = in.step.line, .formula = in.expression()};
    in.names.forget_since(outer_names);
    return {};
  }
  in.expect("=");
  std::vector<std::int32_t> listed;
  do {
    listed.push_back(
        static_cast<std::int32_t>(require_within(in.constant(), INT32_MIN, UINT32_MAX, "a word")));
  } while (in.accept(","));
  set_listed(initial, std::move(listed), room, name);
  return {};
}

Effect incomplete(Reader& in) {
  in.script.remarks.push_back(
      {Remark::Level::incomplete, "not-understood", in.step.line, in.quoted()});
  return {};
}

constexpr Statement kDeclarations[] = {
    {"version", header},
    {"chip", header},
    {"param", param},
    {"require", require},
    {"grid", grid},
    {"waves", waves},
    {"devices", devices},
    {"coprocessor", coprocessor},
    {"registers", registers},
    {"buffer", buffer},
    {"flag", [](Reader& in) { return words(in, Word::Kind::flag); }},
    {"semaphore", [](Reader& in) { return words(in, Word::Kind::semaphore); }},
    {"barrier", barrier},
    {"tiles", declare_tiles},
    {"data", data},
    {"incomplete", incomplete},
};

std::uint32_t given_size(const Dim3& size, std::uint32_t divisor, std::string_view what) {
  const double total = std::ceil(static_cast<double>(size[0]) * size[1] * size[2] / divisor);
  return static_cast<std::uint32_t>(require_within(
      static_cast<std::int64_t>(std::min(total, 0x1p62)), 1, Launch::kMaxWorkgroups, what));
}

}  // namespace

std::span<const Statement> declarations() { return kDeclarations; }

void require_parameters(const Outline& outline, const LaunchOptions& options) {
  std::vector<std::string> names;
  for (const auto& parameter : outline.parameters()) names.push_back(parameter.first);
  for (const auto& [name, value] : options.parameters) {
    if (std::ranges::count(names, name) > 0) continue;
    throw TextError(
        fmt::format("-D {}: the trace has no such parameter{}", name, suggestion(name, names)));
  }
}

Launch initial_launch(const Machine& machine, const LaunchOptions& options) {
  Launch launch{.kernel = "main", .register_limit = 0};
  launch.scratchpad_bytes.resize(machine.spaces.size());
  if (options.shared_bytes && machine.spaces.size() > 1) {
    launch.scratchpad_bytes[SpaceId{1}] = *options.shared_bytes;
  }
  if (options.grid) launch.workgroups = given_size(*options.grid, 1, "the number of workgroups");
  if (options.block) {
    launch.waves = given_size(*options.block, machine.unit.wave_size, "the number of waves");
  }
  if (options.devices) {
    launch.devices = static_cast<std::uint32_t>(
        require_within(*options.devices, 1, kMaxDevices, "the number of devices"));
  }
  return launch;
}

void apply_data(Script& script, const LaunchOptions& options) {
  for (const auto& [name, listed] : options.data) {
    const auto buffer = std::ranges::find(script.buffers, name, &Buffer::name);
    const auto flags = std::ranges::find(script.flags, name, &Words::name);
    if (buffer != script.buffers.end()) {
      set_listed(buffer->initial, listed, buffer->bytes / 4, name);
    } else if (flags != script.flags.end()) {
      set_listed(flags->initial, listed, flags->count, name);
    } else {
      throw TextError(fmt::format("--data {}: the trace has no such buffer or flag{}", name,
                                  suggestion(name, names_of(script.buffers))));
    }
  }
}

}  // namespace inflight::trace
