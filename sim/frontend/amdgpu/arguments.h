#pragma once

#include <string>
#include <vector>

#include "frontend/amdgpu/listing.h"
#include "frontend/slice/inputs.h"
#include "op/input.h"
#include "state/known_memory.h"

namespace inflight::amdgpu {

/// The sizes of a launch.
struct Geometry {
  Dim3 block = {1, 1, 1};
  Dim3 grid = {1, 1, 1};
  std::uint64_t static_lds = 0;
  std::uint64_t dynamic_lds = 0;
};

/// Global memory as a kernel finds it: its arguments, its dispatch packet and the data given.
class Arguments {
 public:
  /// Throws InputError for an option that names no argument, or does not suit it.
  Arguments(const Listing::Function& kernel, const Geometry& geometry, const LaunchOptions& options,
            slice::Inputs& inputs);

  const state::KnownMemory& memory() const { return memory_; }
  /// What unknown data at `address` depends on.
  InputSet data_inputs(Address address) const {
    const std::uint64_t region = region_of(address);
    return region < data_inputs_.size() ? data_inputs_[region] : slice::Inputs::kData;
  }
  std::string buffer_name(std::uint64_t region) const;

 private:
  std::size_t find(std::string_view option, const std::string& key) const;
  void place(std::size_t index, const std::string* given, slice::Inputs& inputs);
  void place_placeholders(std::uint64_t begin, std::uint64_t end, slice::Inputs& inputs);
  void place_hidden(const ArgumentInfo& argument, const Geometry& geometry);
  void place_dispatch_packet(const Geometry& geometry);
  void place_data(const std::string& key, const std::vector<std::int32_t>& values);
  void store(Address address, std::uint64_t size, std::uint64_t value);

  std::string kernel_;
  bool has_metadata_;
  std::vector<ArgumentInfo> arguments_;
  const std::map<std::uint32_t, std::uint32_t>& words_;
  state::KnownMemory memory_;
  std::vector<InputSet> data_inputs_;  // by region
  std::vector<std::uint64_t> placeholder_offsets_;
};

}  // namespace inflight::amdgpu
