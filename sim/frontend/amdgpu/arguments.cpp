#include "frontend/amdgpu/arguments.h"

#include <fmt/core.h>

#include <bit>

#include "config/machine.h"
#include "frontend/amdgpu/address_map.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::amdgpu {
namespace {

using address_map::kKernargs;

bool is_pointer(const ArgumentInfo& argument) { return argument.kind == "global_buffer"; }

std::uint64_t parse_value(const std::string& text, const ArgumentInfo& argument,
                          std::size_t index) {
  const auto fail = [&](std::string_view cause) {
    return InputError(fmt::format("--arg {}={}: {}", index, text, cause));
  };
  if (argument.size > 8) {
    throw fail(fmt::format("it has {} bytes; give its fields by --kernarg, from offset {}",
                           argument.size, argument.offset));
  }
  if (const auto integer = parse_integer(text)) {
    const unsigned bits = 8 * static_cast<unsigned>(argument.size);
    if (bits < 64 &&
        (*integer >= std::int64_t{1} << bits || *integer < -(std::int64_t{1} << bits) / 2)) {
      throw fail(fmt::format("it does not fit in {}", counted(argument.size, "byte")));
    }
    return static_cast<std::uint64_t>(*integer);
  }
  const std::optional<double> real = parse_real(text);
  if (!real || argument.size < 4 || is_pointer(argument)) throw fail("expected an integer");
  return argument.size == 8 ? std::bit_cast<std::uint64_t>(*real)
                            : std::bit_cast<std::uint32_t>(static_cast<float>(*real));
}

}  // namespace

Arguments::Arguments(const Listing::Function& kernel, const Geometry& geometry,
                     const LaunchOptions& options, slice::Inputs& inputs)
    : kernel_(kernel.name),
      has_metadata_(kernel.metadata != nullptr),
      words_(options.argument_words) {
  if (kernel.metadata != nullptr) arguments_ = kernel.metadata->arguments;
  data_inputs_.assign(arguments_.size() + address_map::kFirstArgumentRegion, slice::Inputs::kData);
  if (data_inputs_.size() > address_map::kFirstPlaceholderRegion) {
    throw InputError(fmt::format("{} has more than the limit of {} arguments", kernel_,
                                 address_map::kFirstPlaceholderRegion - 1));
  }

  std::vector<const std::string*> given(arguments_.size());
  for (const auto& [key, value] : options.arguments) given[find("--arg", key)] = &value;
  for (std::size_t i = 0; i < arguments_.size(); ++i) place(i, given[i], inputs);
  if (kernel.metadata != nullptr) {
    for (const ArgumentInfo& hidden : kernel.metadata->hidden_arguments)
      place_hidden(hidden, geometry);
  } else if (kernel.is_kernel) {
    constexpr std::uint64_t kBytesWithoutMetadata = 1024;
    place_placeholders(0, kBytesWithoutMetadata, inputs);
  }
  for (const auto& [offset, value] : words_) store(kKernargs + offset, 4, value);
  place_dispatch_packet(geometry);
  for (const auto& [key, values] : options.data) place_data(key, values);
}

std::size_t Arguments::find(std::string_view option, const std::string& key) const {
  const auto named = std::ranges::find(arguments_, key, &ArgumentInfo::name);
  const auto index =
      static_cast<std::size_t>(parse_integer(key).value_or(named - arguments_.begin()));
  if (index < arguments_.size()) return index;
  if (!has_metadata_) {
    throw InputError(
        fmt::format("{} {}: the file has no metadata for {}; use --kernarg OFFSET=INT or --reg",
                    option, key, kernel_));
  }
  throw InputError(fmt::format("{} {}: no such argument; {} has {}, which 'inflight info' lists",
                               option, key, kernel_, counted(arguments_.size(), "argument")));
}

void Arguments::place(std::size_t index, const std::string* given, slice::Inputs& inputs) {
  const ArgumentInfo& argument = arguments_[index];
  const Address address = kKernargs + argument.offset;
  const std::uint64_t region = address_map::kFirstArgumentRegion + index;
  if (given != nullptr) {
    store(address, argument.size, parse_value(*given, argument, index));
  } else if (is_pointer(argument)) {
    store(address, argument.size, region_base(region));
    data_inputs_[region] = inputs.add_data(fmt::format("--data {}=VALUES", index));
  } else if (argument.size > 8) {
    place_placeholders(argument.offset, argument.offset + argument.size, inputs);
  } else {
    const InputSet input = inputs.add_value(fmt::format("--arg {}=N", index));
    for (std::uint64_t i = 0; i < argument.size; ++i)
      memory_.store(address + i, 1, {.inputs = input});
  }
}

/// As the high half of a pointer each word selects a region of its own; as the low half it is a
/// small offset.
void Arguments::place_placeholders(std::uint64_t begin, std::uint64_t end, slice::Inputs& inputs) {
  for (std::uint64_t offset = begin; offset + 4 <= end; offset += 4) {
    if (words_.contains(static_cast<std::uint32_t>(offset))) continue;
    const InputSet input = inputs.add_placeholder(fmt::format("--kernarg {}=N", offset));
    const bool has_own_bit = input != slice::Inputs::kOther;
    const Address base =
        region_base(address_map::kFirstPlaceholderRegion + placeholder_offsets_.size());
    memory_.store(kKernargs + offset, 4,
                  {static_cast<std::uint32_t>(base >> 32), has_own_bit, input});
    if (has_own_bit) placeholder_offsets_.push_back(offset);
  }
}

void Arguments::place_hidden(const ArgumentInfo& argument, const Geometry& geometry) {
  const std::string& kind = argument.kind;
  const std::size_t axis = std::min<std::size_t>(static_cast<std::size_t>(kind.back() - 'x'), 2);
  std::optional<std::uint64_t> value;
  if (kind.starts_with("hidden_block_count_")) value = geometry.grid[axis];
  if (kind.starts_with("hidden_group_size_")) value = geometry.block[axis];
  if (kind.starts_with("hidden_remainder_") || kind.starts_with("hidden_global_offset_")) value = 0;
  if (kind == "hidden_dynamic_lds_size") value = geometry.dynamic_lds;
  if (kind == "hidden_shared_base") value = address_map::kSharedAperture >> 32;
  if (kind == "hidden_private_base") value = address_map::kScratchAperture >> 32;
  if (kind == "hidden_grid_dims") {
    value = 3;
    while (*value > 1 && geometry.grid[*value - 1] == 1 && geometry.block[*value - 1] == 1)
      --*value;
  }
  if (value) store(kKernargs + argument.offset, std::min<std::uint64_t>(argument.size, 8), *value);
}

/// The layout is HSA's kernel dispatch packet.
void Arguments::place_dispatch_packet(const Geometry& geometry) {
  constexpr Address kPacket = address_map::kDispatchPacket;
  store(kPacket + 10, 2, 0);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    store(kPacket + 4 + 2 * axis, 2, geometry.block[axis]);
    store(kPacket + 12 + 4 * axis, 4, std::uint64_t{geometry.block[axis]} * geometry.grid[axis]);
  }
  store(kPacket + 28, 4, geometry.static_lds + geometry.dynamic_lds);
  store(kPacket + 40, 8, kKernargs);
}

void Arguments::place_data(const std::string& key, const std::vector<std::int32_t>& values) {
  const std::size_t index = find("--data", key);
  if (!is_pointer(arguments_[index])) {
    throw InputError(fmt::format("--data {}: that argument is not a pointer; use --arg", key));
  }
  Address address = region_base(address_map::kFirstArgumentRegion + index);
  for (const std::int32_t value : values) {
    store(address, 4, static_cast<std::uint32_t>(value));
    address += 4;
  }
}

void Arguments::store(Address address, std::uint64_t size, std::uint64_t value) {
  for (std::uint64_t i = 0; i < size; i += 4) {
    memory_.store(address + i, static_cast<unsigned>(std::min<std::uint64_t>(4, size - i)),
                  {static_cast<std::uint32_t>(value >> 8 * i), true});
  }
}

std::string Arguments::buffer_name(std::uint64_t region) const {
  if (const std::uint64_t index = region - address_map::kFirstArgumentRegion;
      index < arguments_.size()) {
    return arguments_[index].name.empty() ? fmt::format("arg{}", index) : arguments_[index].name;
  }
  if (const std::uint64_t word = region - address_map::kFirstPlaceholderRegion;
      word < placeholder_offsets_.size()) {
    return fmt::format("kernarg{}", placeholder_offsets_[word] - 4);
  }
  return region == 0 ? "global" : fmt::format("region{}", region);
}

}  // namespace inflight::amdgpu
