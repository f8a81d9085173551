#include "frontend/simt/arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include <set>
#include "op/launch_options.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::simt {
namespace {

bool is_pointer(const ArgumentInfo& argument) {
  return is_one_of(argument.kind, {"global_buffer", "pointer"});
}

std::uint64_t parse_value(const std::string& text, const ArgumentInfo& argument,
                          std::size_t index) {
  const auto fail = [&](std::string_view cause) {
    return InputError(fmt::format("--arg {}={}: {}", index, text, cause));
  };
  if (argument.size > 8) {
    throw fail(fmt::format("it has {} bytes; give its fields by --kernarg, from offset {}",
                           argument.size, argument.offset));
  }
  // A float is given by its value, or by its bits in hexadecimal.
  if (const auto integer = parse_integer(text);
      integer && !(argument.is_float && parse_real(text))) {
    const unsigned bits = 8 * static_cast<unsigned>(argument.size);
    if (bits < 64 &&
        (*integer >= std::int64_t{1} << bits || *integer < -(std::int64_t{1} << bits) / 2)) {
      throw fail(fmt::format("it does not fit in {}", counted(argument.size, "byte")));
    }
    return static_cast<std::uint64_t>(*integer);
  }
  std::string_view digits = text;
  const bool is_float = consume_suffix(digits, "f") || argument.is_float;
  const std::optional<double> real = parse_real(digits);
  if (!real || argument.size < 4 || is_pointer(argument)) throw fail("expected an integer");
  if (!is_float && *real == std::floor(*real)) {
    throw fail(fmt::format("write {:.0f} for an integer, or {}f for a float", *real, text));
  }
  return argument.size == 8 ? std::bit_cast<std::uint64_t>(*real)
                            : std::bit_cast<std::uint32_t>(static_cast<float>(*real));
}

}  // namespace

Arguments::Arguments(std::string kernel, std::optional<std::vector<ArgumentInfo>> layout,
                     const LaunchOptions& options, Inputs& inputs,
                     const std::function<bool(const ArgumentInfo&)>& is_unused)
    : kernel_(std::move(kernel)),
      has_layout_(layout.has_value()),
      arguments_(std::move(layout).value_or(std::vector<ArgumentInfo>())),
      words_(options.argument_words),
      data_inputs_(arguments_.size() + kFirstArgumentRegion, Inputs::kData) {
  if (data_inputs_.size() > kFirstPlaceholderRegion) {
    throw InputError(fmt::format("{} has more than the limit of {} arguments", kernel_,
                                 kFirstPlaceholderRegion - 1));
  }
  if (std::ranges::any_of(arguments_, [](const ArgumentInfo& argument) {
        return argument.offset + argument.size > kMaxBytes;
      })) {
    throw InputError(fmt::format("the arguments of {} take more than the limit of {}", kernel_,
                                 format_size(kMaxBytes)));
  }
  for (const auto& [key, values] : options.data) {
    ArgumentInfo& argument = arguments_[find("--data", key)];
    if (argument.may_point) argument.kind = "pointer";
  }
  find_aliases(options);
  find_distances(options);
  std::vector<const std::string*> given(arguments_.size());
  for (const auto& [key, value] : options.arguments) given[find("--arg", key)] = &value;
  std::set<std::size_t> from_files;
  for (const auto& [key, bytes] : options.argument_bytes) from_files.insert(find("--arg", key));
  std::vector<std::size_t> order(arguments_.size());
  std::iota(order.begin(), order.end(), 0);
  if (is_unused && order.size() > std::size_t{std::countr_zero(Inputs::kOther)}) {
    std::ranges::stable_partition(order, [&](std::size_t i) { return !is_unused(arguments_[i]); });
  }
  place_padding();
  for (const std::size_t i : order) {
    const bool is_named = i < options.argument_names.size() && !options.argument_names[i].empty();
    if (is_named) arguments_[i].name = options.argument_names[i];
    if (!from_files.contains(i))
      place(i, is_named ? arguments_[i].name : std::to_string(i), given[i], inputs);
  }
  for (const Range& range : options.ranges) {
    if (range.flag == "--arg" && bytes_given_by(range).size() == 0)
      throw InputError(
          fmt::format("--arg {}: that argument is a float, and any: takes integers", range.key));
  }
  for (const auto& [key, bytes] : options.argument_bytes) place_bytes(key, bytes);
  for (const auto& [offset, value] : words_) store(kBase + offset, 4, value);
  for (const auto& [key, values] : options.data) place_data(key, values);
}

std::optional<Arguments::Place> Arguments::argument_at(Address address) const {
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    if (const Address offset = address - kBase - arguments_[i].offset; offset < arguments_[i].size)
      return Place{i, offset};
    if (region_of(address) == kFirstArgumentRegion + i)
      return Place{i, address - region_base(kFirstArgumentRegion + i)};
  }
  return std::nullopt;
}

std::size_t Arguments::find(std::string_view option, const std::string& key) const {
  const auto named = std::ranges::find(arguments_, key, &ArgumentInfo::name);
  const auto index =
      static_cast<std::size_t>(parse_integer(key).value_or(named - arguments_.begin()));
  if (index < arguments_.size()) return index;
  if (!has_layout_) {
    throw InputError(
        fmt::format("{} {}: the file has no metadata for {}; use --kernarg OFFSET=INT or --reg",
                    option, key, kernel_));
  }
  throw InputError(fmt::format("{} {}: no such argument; {} has {}, which 'inflight info' lists",
                               option, key, kernel_, counted(arguments_.size(), "argument")));
}

void Arguments::find_aliases(const LaunchOptions& options) {
  std::set<std::size_t> maps;
  for (const auto& [key, box] : options.tensor_maps)
    maps.insert(find("--tensor-map", key.substr(0, key.find('+'))));
  first_aliases_ = first_aliases(options, arguments_.size(), [&](const std::string& key) {
    const std::size_t index = find("--alias", key.substr(0, key.find('+')));
    if (arguments_[index].may_point) arguments_[index].kind = "pointer";
    if (is_pointer(arguments_[index]) || maps.contains(index)) return index;
    throw InputError(fmt::format("--alias: argument {} is not a pointer", key));
  });
  for (std::size_t i = 0; i < arguments_.size(); ++i) {
    if (maps.contains(i) != maps.contains(first_aliases_[i])) {
      throw InputError(
          fmt::format("--alias: of arguments {} and {}, one is a tensor map, whose strides are not "
                      "known, and the other a pointer",
                      first_aliases_[i], i));
    }
    regions_.push_back(kFirstArgumentRegion + (maps.contains(i) ? i : first_aliases_[i]));
  }
}

void Arguments::find_distances(const LaunchOptions& options) {
  distances_.resize(arguments_.size());
  for (const auto& [one, other] : options.aliases) {
    const std::size_t plus = std::min(other.find('+'), other.size());
    const std::optional<std::int64_t> bytes =
        plus == other.size() ? 0 : parse_integer(other.substr(plus + 1));
    if (contains(one, "+") || !bytes || *bytes < 0 ||
        static_cast<Address>(*bytes) >= region_base(1) / 2)
      throw InputError(fmt::format("--alias {}={}: expected A=B, or A=B+BYTES with less than {}",
                                   one, other, format_size(region_base(1) / 2)));
    distances_[find("--alias", one)] = distances_[find("--alias", other.substr(0, plus))] + *bytes;
  }
}

void Arguments::place(std::size_t index, const std::string& key, const std::string* given,
                      Inputs& inputs) {
  const ArgumentInfo& argument = arguments_[index];
  const Address address = kBase + argument.offset;
  const std::uint64_t region = regions_[index];
  if (given != nullptr) {
    store(address, argument.size, parse_value(*given, argument, index));
  } else if (is_pointer(argument)) {
    store(address, std::min<std::uint64_t>(argument.size, 8),
          region_base(region) + distances_[index]);
    if (region == kFirstArgumentRegion + index)
      data_inputs_[region] = inputs.add_data(fmt::format("--data {}=VALUES", key));
  } else if (argument.size > 8) {
    if (argument.kind == "tensor_map") return;
    place_placeholders(argument.offset, argument.offset + argument.size, inputs);
  } else {
    const InputSet input = inputs.add_value(fmt::format("--arg {}=N", key));
    for (std::uint64_t i = 0; i < argument.size; ++i)
      memory_.store(address + i, 1, {.inputs = input});
  }
}

/// Narrow arguments are loaded a dword at a time, with the bytes that follow them.
void Arguments::place_padding() {
  std::set<std::uint64_t> taken;
  for (const ArgumentInfo& argument : arguments_) taken.insert(argument.offset);
  for (const ArgumentInfo& argument : arguments_) {
    for (std::uint64_t offset = argument.offset + argument.size;
         offset % 4 != 0 && !taken.contains(offset); ++offset)
      store(kBase + offset, 1, 0);
  }
}

/// As the high half of a pointer each word selects a region of its own; as the low half it is a
/// small offset.
void Arguments::place_placeholders(std::uint64_t begin, std::uint64_t end, Inputs& inputs) {
  for (std::uint64_t offset = begin; offset + 4 <= end; offset += 4) {
    if (words_.contains(static_cast<std::uint32_t>(offset))) continue;
    const InputSet input = inputs.add_placeholder(fmt::format("--kernarg {}=N", offset));
    const bool has_own_bit = input != Inputs::kOther;
    const Address base = region_base(kFirstPlaceholderRegion + placeholder_offsets_.size());
    memory_.store(kBase + offset, 4, {static_cast<std::uint32_t>(base >> 32), has_own_bit, input});
    if (has_own_bit) placeholder_offsets_.push_back(offset);
  }
}

void Arguments::place_bytes(const std::string& key, std::string_view bytes) {
  const ArgumentInfo& argument = arguments_[find("--arg", key)];
  if (bytes.size() != argument.size) {
    throw InputError(fmt::format("--arg {}: the file has {}, and that argument has {}", key,
                                 counted(bytes.size(), "byte"), argument.size));
  }
  for (std::size_t i = 0; i < bytes.size(); ++i)
    store(kBase + argument.offset + i, 1, static_cast<std::uint8_t>(bytes[i]));
}

void Arguments::place_data(const std::string& key, const std::vector<std::int32_t>& values) {
  const std::size_t index = find("--data", key);
  if (!is_pointer(arguments_[index])) {
    throw InputError(fmt::format("--data {}: that argument is not a pointer; use --arg", key));
  }
  Address address = region_base(regions_[index]) + distances_[index];
  for (const std::int32_t value : values) {
    store(address, 4, static_cast<std::uint32_t>(value));
    address += 4;
  }
}

void Arguments::store(Address address, std::uint64_t size, std::uint64_t value) {
  for (std::uint64_t i = 0; i < size; i += 4) {
    // Only a fat pointer has more than 8 bytes, and its address comes first.
    const std::uint64_t word = i < sizeof value ? value >> 8 * i : 0;
    memory_.store(address + i, static_cast<unsigned>(std::min<std::uint64_t>(4, size - i)),
                  {static_cast<std::uint32_t>(word), true});
  }
}

ByteRange Arguments::bytes_given_by(const Range& range) const {
  if (range.flag == "--kernarg") {
    const Address address = kBase + parse_integer(range.key).value_or(0);
    return {address, address + 4};
  }
  if (range.flag != "--arg") return {};
  const ArgumentInfo& argument = arguments_[find(range.flag, range.key)];

  if (argument.is_float) return {};
  return {kBase + argument.offset, kBase + argument.offset + argument.size};
}

std::optional<WordOption> Arguments::option_for(Address word) const {
  const Address offset = word - region_base(region_of(word));
  if (region_of(word) == region_of(kBase) && offset < kMaxBytes)
    return WordOption{"--kernarg", std::to_string(offset)};
  const std::uint64_t index = region_of(word) - kFirstArgumentRegion;
  if (index >= arguments_.size() || !is_pointer(arguments_[index])) return std::nullopt;
  return WordOption{"--data", std::to_string(index), offset / 4};
}

std::string Arguments::buffer_name(std::uint64_t region) const {
  if (const std::uint64_t index = region - kFirstArgumentRegion; index < arguments_.size()) {
    return arguments_[index].name.empty() ? fmt::format("arg{}", index) : arguments_[index].name;
  }
  if (const std::uint64_t word = region - kFirstPlaceholderRegion;
      word < placeholder_offsets_.size()) {
    return fmt::format("kernarg{}", placeholder_offsets_[word] - 4);
  }
  return region == 0 ? "global" : fmt::format("region{}", region);
}

}  // namespace inflight::simt
