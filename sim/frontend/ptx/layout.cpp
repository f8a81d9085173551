#include "frontend/ptx/layout.h"

#include <algorithm>
#include <set>

#include "frontend/ptx/pointers.h"
#include "frontend/simt/arguments.h"
#include "text/numbers.h"

namespace inflight::ptx {
namespace {

constexpr std::uint64_t kFirstVariableRegion = 512;
/// Swizzled tiles assume it, whatever the declaration says.
constexpr std::uint64_t kDynamicAlignment = 1024;

void collect_symbols(const Operand& operand, std::set<std::string_view>& names) {
  if (operand.is(Operand::Kind::symbol)) names.insert(operand.name);
  for (const Operand& part : operand.parts) collect_symbols(part, names);
}

/// A file's variables take room only in the kernels that name them.
std::vector<const Variable*> variables_of(const Module& module, const Function& kernel) {
  std::set<std::string_view> named;
  for (const Statement& statement : kernel.statements) {
    for (const Operand& operand : statement.operands) collect_symbols(operand, named);
  }
  std::vector<const Variable*> used;
  for (const auto* variables : {&module.variables, &kernel.variables}) {
    for (const Variable& variable : *variables) {
      if (named.contains(variable.name)) used.push_back(&variable);
    }
  }
  return used;
}

Address take(std::uint64_t& end, const Variable& variable) {
  const Address address = round_up(end, variable.alignment);
  end = address + variable.size;
  return address;
}

}  // namespace

std::vector<ArgumentInfo> describe_parameters(const Function& kernel) {
  // Where a compiler marks no pointers at all, any 64-bit integer may be one.
  const bool marks_pointers = std::ranges::any_of(kernel.parameters, &Variable::is_marked_pointer);
  const std::vector<bool> numbers = marks_pointers ? std::vector<bool>() : find_numbers(kernel);
  std::vector<ArgumentInfo> arguments;
  std::uint64_t end = 0;
  for (const Variable& parameter : kernel.parameters) {
    const bool may_point = parameter.size == 8 && !parameter.is_float && !parameter.is_array;
    std::string kind = "value";
    if (marks_pointers ? parameter.is_marked_pointer : may_point && !numbers[arguments.size()])
      kind = "pointer";
    if (parameter.size == 128 && parameter.alignment >= 64) kind = "tensor_map";
    arguments.push_back({std::string(parameter.name), kind, take(end, parameter), parameter.size,
                         parameter.is_float && !parameter.is_array && parameter.size >= 4,
                         may_point && !marks_pointers});
  }
  return arguments;
}

Layout::Layout(const Module& module, const Function& kernel) {
  std::uint64_t parameters_end = 0;
  for (const Variable& parameter : kernel.parameters) {
    places_[parameter.name] = {simt::Arguments::kBase + take(parameters_end, parameter),
                               Space::param};
  }
  const std::vector<const Variable*> used = variables_of(module, kernel);

  for (const Variable* variable : used) {
    Place& place = places_[variable->name] = {0, variable->space};
    if (variable->space == Space::local) {
      place.address = take(local_bytes_, *variable);
    } else if (variable->space != Space::shared) {
      place.address = region_base(kFirstVariableRegion + globals_.size());
      globals_.push_back(variable->name);
    } else if (!variable->is_unsized) {
      place.address = take(static_shared_, *variable);
    }
  }
  dynamic_base_ = round_up(static_shared_, kDynamicAlignment);
  for (const Variable* variable : used) {
    if (variable->space != Space::shared || !variable->is_unsized) continue;
    places_[variable->name].address = dynamic_base_;
    uses_dynamic_ = true;
  }
}

std::optional<Address> Layout::address_of(std::string_view name) const {
  const auto place = places_.find(name);
  return place == places_.end() ? std::nullopt : std::optional(place->second.address);
}

std::optional<Address> Layout::generic_address_of(std::string_view name) const {
  const auto found = places_.find(name);
  if (found == places_.end()) return std::nullopt;
  const Place& place = found->second;
  if (place.space == Space::shared) return kSharedWindow + place.address;
  return place.space == Space::local ? kLocalWindow + place.address : place.address;
}

std::string_view Layout::variable_in(std::uint64_t region) const {
  const std::uint64_t index = region - kFirstVariableRegion;
  return index < globals_.size() ? globals_[index] : "";
}

}  // namespace inflight::ptx
