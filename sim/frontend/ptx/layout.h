#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "frontend/ptx/parse/module.h"

namespace inflight::ptx {

/// Generic addresses select shared or local memory by their top bits.
constexpr Address kLocalWindow = Address{1} << 60;
constexpr Address kSharedWindow = Address{1} << 61;
constexpr Address kWindowMask = ~Address{0} << 58;

/// A shared address has, above these bits, the rank of its workgroup in the cluster.
constexpr unsigned kRankShift = 24;

/// Where a kernel's variables and parameters lie, each in its own space.
class Layout {
 public:
  Layout(const Module& module, const Function& kernel);

  std::optional<Address> address_of(std::string_view name) const;
  bool is_shared(std::string_view name) const {
    return places_.contains(name) && places_.at(name).space == Space::shared;
  }
  /// The same as a generic address.
  std::optional<Address> generic_address_of(std::string_view name) const;
  std::uint64_t static_shared_bytes() const { return static_shared_; }
  std::uint64_t local_bytes() const { return local_bytes_; }
  Address dynamic_shared_base() const { return dynamic_base_; }
  bool uses_dynamic_shared() const { return uses_dynamic_; }
  /// The name of the variable that starts a global region, if one does.
  std::string_view variable_in(std::uint64_t region) const;

 private:
  struct Place {
    Address address;
    Space space;
  };

  std::map<std::string_view, Place> places_;
  std::vector<std::string_view> globals_;
  std::uint64_t static_shared_ = 0;
  std::uint64_t local_bytes_ = 0;
  Address dynamic_base_ = 0;
  bool uses_dynamic_ = false;
};

/// The parameters as `inflight info` lists them.
std::vector<ArgumentInfo> describe_parameters(const Function& kernel);

}  // namespace inflight::ptx
