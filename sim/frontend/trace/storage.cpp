// Declarations of buffers, flags, semaphores and barriers, and of their contents.

#include <fmt/core.h>

#include "config/occupancy.h"
#include "frontend/trace/tiles.h"
#include "text/numbers.h"

namespace inflight::trace {
namespace {

using Effect = Step::Effect;

constexpr std::int64_t kRegionBytes = region_base(1);
constexpr std::int64_t kMaxElements = 1 << 24;
constexpr std::size_t kMaxDimensions = 8;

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
  fail_to_fit(in.machine, fmt::format("'{}' takes {} to {}, and there are {}", buffer.name,
                                      space.name, format_size(used), format_size(space.size)));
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

Effect words(Reader& in, SyncVariable::Kind kind) {
  SyncVariables words{.name = std::string(in.name()), .kind = kind};
  words.count = array_size(in);
  if (kind == SyncVariable::Kind::flag) {
    place_globally(in, words.name, words.first, words.device_stride);
  } else {
    words.first = in.script.declared_semaphores();
    require_within(static_cast<std::int64_t>(words.first + words.count), 1, kMaxElements,
                   "the number of semaphores");
  }
  if (in.accept("=")) words.start = require_within(in.constant(), INT32_MIN, UINT32_MAX, "a word");
  if (kind == SyncVariable::Kind::semaphore && in.accept_keyword("lasting")) {
    for (std::uint64_t i = 0; i < words.count; ++i)
      in.script.launch.lasting_semaphores.insert(words.first + i);
  }
  auto& table = kind == SyncVariable::Kind::flag ? in.script.flags : in.script.semaphores;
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
  barriers.of_cluster = !barriers.in_memory && in.accept_keyword("cluster");
  in.names.define(barriers.name, &table.emplace_back(barriers));
  return {};
}

/// "data NAME = 1, 5, 3", or "data NAME[i] = EXPRESSION".
Effect data(Reader& in) {
  const std::string_view name = in.name("a buffer or a flag");
  auto* buffer = in.names.find<Buffer>(name);
  auto* words = in.names.find<SyncVariables>(name);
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
    listed.push_back(require_word(in.constant(), "a word"));
  } while (in.accept(","));
  initial = listed_data(std::move(listed), room, name);
  return {};
}

constexpr Statement kStorageDeclarations[] = {
    {"buffer", buffer},
    {"flag", [](Reader& in) { return words(in, SyncVariable::Kind::flag); }},
    {"semaphore", [](Reader& in) { return words(in, SyncVariable::Kind::semaphore); }},
    {"barrier", barrier},
    {"tiles", declare_tiles},
    {"data", data},
};

}  // namespace

std::span<const Statement> storage_declarations() { return kStorageDeclarations; }

}  // namespace inflight::trace
