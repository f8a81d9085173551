#include "sweep/result.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <tuple>

namespace inflight::sweep {
namespace {

constexpr std::string_view kStatusNames[] = {"clean",        "incomplete",   "hazard",
                                             "deadlock",     "does not fit", "refused",
                                             "build failed", "crashed",      "timed out"};

/// Every number but the time is a count, and converting any other to one is undefined.
bool has_only_counts(const nlohmann::json& result) {
  const auto is_count = [](const nlohmann::json& value) {
    return !value.is_number() || value.is_number_unsigned();
  };
  for (const auto& [key, value] : result.items()) {
    if (!key.ends_with("seconds") && !is_count(value)) return false;
  }
  return std::ranges::all_of(result.at("stalls"), is_count);
}

}  // namespace

std::string_view name_of(Status status) { return kStatusNames[index_of(status)]; }

Result refusal_of(const InputError& error) {
  return {error.fault() == Fault::misfit ? Status::does_not_fit : Status::refused, error.cause(),
          error.where()};
}

std::string Result::explanation() const {
  return status == Status::refused ? InputError(where, message).what() : message;
}

bool Result::is_same_as(const Result& other) const {
  const auto figures = [](const Result& r) {
    return std::tie(r.status, r.message, r.warnings, r.on_chip_bytes, r.occupancy, r.workgroups,
                    r.instructions, r.cycles, r.seconds, r.wave_cycles, r.stalls);
  };
  return figures(*this) == figures(other);
}

double Result::share_of(const std::string& cause) const {
  const auto stall = stalls.find(cause);
  if (stall == stalls.end()) return 0;
  return static_cast<double>(stall->second) / static_cast<double>(wave_cycles);
}

double speedup_of(const Result& result, const Result& other) {
  const bool per_workgroup = result.fills_chip || other.fills_chip;
  const double work = per_workgroup ? static_cast<double>(result.workgroups) / other.workgroups : 1;
  return work * other.seconds / result.seconds;
}

// The status is stored by name, beside these.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Result, message, kernel, config, facts, notes, on_chip_bytes,
                                   occupancy, occupancy_limit, resident, workgroups, fills_chip,
                                   instructions, cycles, seconds, wave_cycles, stalls, bound)

std::string encode(const Result& result) {
  nlohmann::json json = result;
  json["version"] = kResultVersion;
  json["status"] = name_of(result.status);
  json["kernel_seconds"] = result.kernel_seconds;
  if (!result.warnings.empty()) json["warnings"] = result.warnings;
  if (!result.unchecked.empty()) json["unchecked"] = result.unchecked;
  if (!result.has_verdict()) json["where"] = {result.where.file, result.where.line};
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

std::optional<Result> decode_result(std::string_view text) {
  try {
    const auto json = nlohmann::json::parse(text);
    const auto* name = std::ranges::find(kStatusNames, json.at("status").get<std::string>());
    if (json.at("version") != kResultVersion || name == std::end(kStatusNames)) return std::nullopt;
    if (!has_only_counts(json)) return std::nullopt;
    auto result = json.get<Result>();
    result.status = static_cast<Status>(name - kStatusNames);
    result.warnings = json.value("warnings", result.warnings);
    result.unchecked = json.value("unchecked", "");
    result.kernel_seconds = json.value("kernel_seconds", result.seconds);
    if (json.contains("where")) result.where = {json["where"].at(0), json["where"].at(1)};
    return result;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace inflight::sweep
