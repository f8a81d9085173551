#include "frontend/trace/portable.h"

namespace inflight::trace {
namespace {

using Names = std::pair<std::string_view, std::string_view>;

constexpr Names kStandIns[] = {
    {"tensor", "async_load"}, {"async_load", "load"}, {"async_store", "store"}};
constexpr Names kCountedOperations[] = {
    {"async", "async_load"}, {"tensor", "tensor"}, {"load", "load"},
    {"store", "store"},      {"ds", "ds"},         {"km", "scalar_load"}};

std::optional<OperationId> nearest_operation(const Machine& machine, std::string_view name) {
  if (const auto own = find_named(machine.operations, name)) return own;
  for (const auto& [missing, stand_in] : kStandIns) {
    if (missing == name) return nearest_operation(machine, stand_in);
  }
  return std::nullopt;
}

}  // namespace

OperationId portable_operation(const Machine& machine, std::string_view name) {
  if (const auto nearest = nearest_operation(machine, name)) return *nearest;
  fail_missing_row("operation", name, names_of(machine.operations));
}

std::optional<CounterId> portable_counter(const Machine& machine, std::string_view name) {
  if (const auto own = find_named(machine.counters, name)) return own;
  std::vector<std::string> known = names_of(machine.counters);
  for (const auto& [counter, counted] : kCountedOperations) {
    if (counter == name) {
      const auto operation = nearest_operation(machine, counted);
      return operation ? machine.counter_of(*operation) : std::nullopt;
    }
    if (!find_named(machine.counters, counter)) known.emplace_back(counter);
  }
  fail_missing_row("counter", name, known);
}

}  // namespace inflight::trace
