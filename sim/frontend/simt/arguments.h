#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "frontend/simt/inputs.h"
#include "op/input.h"
#include "state/known_memory.h"

namespace inflight::simt {

/// Global memory as a kernel finds it: its arguments and the data given.
class Arguments {
 public:
  /// Where the arguments lie. Argument n, if a pointer, points at region n + 1.
  static constexpr Address kBase = region_base(500);
  static constexpr std::uint64_t kMaxBytes = 64 << 10;  ///< Twice what CUDA allows.
  static constexpr std::uint64_t kFirstArgumentRegion = 1;
  static constexpr std::uint64_t kFirstPlaceholderRegion = 384;

  /// Throws InputError for an option that names no argument, or does not suit it. If `inputs`
  /// cannot tell all arguments apart, those that seem `is_unused` are the ones to lose out.
  Arguments(std::string kernel, std::optional<std::vector<ArgumentInfo>> layout,
            const LaunchOptions& options, Inputs& inputs,
            const std::function<bool(const ArgumentInfo&)>& is_unused = {});

  state::KnownMemory& memory() { return memory_; }
  /// What unknown data at `address` depends on.
  InputSet data_inputs(Address address) const {
    const std::uint64_t region = region_of(address);
    return region < data_inputs_.size() ? data_inputs_[region] : Inputs::kData;
  }
  std::string buffer_name(std::uint64_t region) const;
  struct Place {
    std::size_t argument = 0;
    std::uint64_t offset = 0;
  };
  /// In the argument that holds `address`, or behind the one that points before it.
  std::optional<Place> argument_at(Address address) const;
  /// The index of the argument that `option` names by `key`.
  std::size_t find(std::string_view option, const std::string& key) const;

  /// The first argument that is one buffer, or one tensor, with this one.
  std::size_t first_alias(std::size_t index) const { return first_aliases_[index]; }
  /// Empty for an option that gives no integer argument.
  ByteRange bytes_given_by(const Range& range) const;
  /// As in Program.
  std::optional<WordOption> option_for(Address word) const;

  void place_placeholders(std::uint64_t begin, std::uint64_t end, Inputs& inputs);
  void store(Address address, std::uint64_t size, std::uint64_t value);

 private:
  /// Remedies call the argument `key`.
  void place(std::size_t index, const std::string& key, const std::string* given, Inputs& inputs);
  void find_aliases(const LaunchOptions& options);
  void find_distances(const LaunchOptions& options);
  void place_bytes(const std::string& key, std::string_view bytes);
  void place_padding();
  void place_data(const std::string& key, const std::vector<std::int32_t>& values);

  std::string kernel_;
  bool has_layout_;
  std::vector<ArgumentInfo> arguments_;
  const std::map<std::uint32_t, std::uint32_t>& words_;
  std::vector<std::size_t> first_aliases_;
  std::vector<std::uint64_t> regions_;  // by argument
  std::vector<Address> distances_;      // likewise, from the start of its region
  std::vector<InputSet> data_inputs_;   // by region
  state::KnownMemory memory_;
  std::vector<std::uint64_t> placeholder_offsets_;
};

}  // namespace inflight::simt
