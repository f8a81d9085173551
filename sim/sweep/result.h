#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "op/ids.h"
#include "text/error.h"

namespace inflight::sweep {

/// A verdict, or why there is none.
enum class Status : std::uint8_t {
  clean,
  incomplete,
  hazard,
  deadlock,
  does_not_fit,
  refused,
  build_failed,
  crashed,
  timed_out,
};

std::string_view name_of(Status status);

/// What one replay came to.
struct Result {
  Status status = Status::clean;
  std::string message;  ///< The first finding, or why there is no verdict.
  Location where = {};  ///< Of a refusal, which is never stored.
  std::string kernel;
  std::string config;
  std::map<std::string, std::string> facts;  ///< The options with which it was compiled.
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  /// If it is clean only because something went unchecked: what.
  std::string unchecked;

  std::uint64_t on_chip_bytes = 0;  ///< Of one workgroup.
  std::uint32_t occupancy = 0;      ///< The workgroups that a unit can hold.
  std::string occupancy_limit;
  std::uint32_t resident = 0;  ///< Those that the grid gives it.
  std::uint32_t workgroups = 0;
  bool fills_chip = false;
  std::uint64_t instructions = 0;

  Cycle cycles = 0;  ///< 0 if it was not timed.
  double seconds = 0;
  double kernel_seconds = 0;
  Cycle wave_cycles = 0;
  std::map<std::string, Cycle> stalls;
  std::string bound;

  bool has_verdict() const { return status <= Status::deadlock; }
  bool is_timed() const { return cycles > 0; }
  bool is_fully_checked() const { return status == Status::clean && unchecked.empty(); }
  /// Whether the two replays came to the very same.
  bool is_same_as(const Result& other) const;
  /// The message, with the place of a refusal.
  std::string explanation() const;

  /// The share of the waves' time that they stall for a cause.
  double share_of(const std::string& cause) const;
};

Result refusal_of(const InputError& error);

/// How many times faster `result` is than `other`, for equal work: `--grid full` launches more
/// workgroups where more fit. Both must be timed.
double speedup_of(const Result& result, const Result& other);

constexpr int kResultVersion = 1;

std::string encode(const Result& result);
/// Nothing if the text is damaged or of another version.
std::optional<Result> decode_result(std::string_view text);

}  // namespace inflight::sweep
