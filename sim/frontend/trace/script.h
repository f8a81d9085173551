#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/machine.h"
#include "op/input.h"
#include "op/program.h"
#include "text/expression.h"

namespace inflight::trace {

class Wave;
struct Tiles;

/// The variables that every wave starts with.
enum BuiltIn : std::uint8_t { kWave, kWorkgroup, kDevice, kElement, kBuiltIns };

/// The 32-bit words that a buffer or an array of flags starts with.
struct InitialData {
  unsigned line = 0;
  std::vector<std::int32_t> listed;
  /// Gives every word, from kElement, if none are listed.
  std::optional<Expression> formula;
  /// By device, in place of both.
  std::map<std::uint32_t, std::vector<std::int32_t>> by_device = {};
};

struct Buffer {
  std::string name;
  SpaceId space{};
  Address base = 0;
  /// From one device's instance to the next one's.
  Address device_stride = 0;
  /// The size of each dimension. The last counts bytes, and is not indexed.
  std::vector<std::uint64_t> dimensions;
  std::uint64_t bytes = 0;
  InitialData initial;
};

/// An array of flags or semaphores.
struct SyncVariables {
  std::string name;
  SyncVariable::Kind kind{};
  std::uint64_t first = 0;  ///< An address, or a semaphore's number.
  std::uint64_t count = 1;
  Address device_stride = 0;
  std::int64_t start = 0;  ///< The value of those that `initial` leaves out.
  InitialData initial;
};

struct Barriers {
  std::string name;
  std::uint32_t first = 0;
  std::uint32_t count = 1;
  std::uint32_t members = 0;
  bool in_memory = false;
  bool of_cluster = false;
};

/// Registers from `first` to `last`, both included.
struct RegisterSpan {
  bool vector = true;
  Expression first{0};
  Expression last{0};
  bool is_constant = false;
};

/// One statement, or one jump of a loop or a condition.
struct Step {
  /// Emits the statement's Ops, if it has any. Throws TextError.
  using Effect = std::function<void(Wave&)>;

  unsigned line = 0;
  const Site* site = nullptr;
  bool continues = false;
  bool in_loop = false;
  bool is_test = false;  ///< Of an `if` or `elif`: it jumps if the block is not to run.
  /// Where it may jump to, and whether it may go straight on.
  std::optional<std::size_t> target;
  bool falls_through = true;
  /// Receives the value that the statement observes.
  std::optional<Expression::Variable> result;
  std::vector<RegisterSpan> reads;
  std::vector<RegisterSpan> writes;
  Effect effect;
};

/// A trace with its parameters and its chip fixed: one list of steps that every wave runs.
struct Script {
  const SourceFile& source;
  const Machine& machine;
  Launch launch = {};

  // Steps point into these, so they are deques.
  std::deque<Buffer> buffers = {};
  std::deque<SyncVariables> flags = {};
  std::deque<SyncVariables> semaphores = {};
  std::deque<Barriers> barriers = {};
  std::deque<Site> sites = {};
  std::vector<std::shared_ptr<const Tiles>> tiles = {};
  mutable ShapeTable shapes = {};

  std::map<std::uint64_t, std::string> region_names = {};
  std::vector<Step> steps = {};
  std::vector<Remark> remarks = {};
  std::uint32_t variables = kBuiltIns;
  /// Some statement depends on what memory holds, so stores and copies must be followed.
  bool reads_memory = false;
  bool has_tests = false;
  explore::Search* search = nullptr;

  std::uint64_t declared_semaphores() const {
    return semaphores.empty() ? 0 : semaphores.back().first + semaphores.back().count;
  }
};

/// Returns `value`, or throws TextError if it is not from `least` to `most`.
std::int64_t require_within(std::int64_t value, std::int64_t least, std::int64_t most,
                            std::string_view what);

/// The same for a value that must fit `T` and not be negative.
template <typename T>
T require_unsigned(std::int64_t value, std::string_view what) {
  return static_cast<T>(require_within(value, 0, std::numeric_limits<T>::max(), what));
}

/// The same for 32 bits, signed or not.
inline std::int32_t require_word(std::int64_t value, std::string_view what) {
  return static_cast<std::int32_t>(require_within(value, INT32_MIN, UINT32_MAX, what));
}

/// Throws TextError if the words are more than the `room` that `name` has.
InitialData listed_data(std::vector<std::int32_t> words, std::uint64_t room, std::string_view name);

/// Returns `index`, or throws TextError if `array` has no such element.
std::uint64_t require_index(std::int64_t index, std::uint64_t count, std::string_view array);

}  // namespace inflight::trace
