#pragma once

#include <cstdint>
#include <string_view>

#include "op/ids.h"

namespace inflight::profile {

/// Takes down what some waves do, in a form that is ready to draw.
class Timeline {
 public:
  struct Span {
    WaveIndex wave = 0;
    Cycle begin = 0;
    Cycle end = 0;
  };

  /// A copy, a load from global memory or an asynchronous matrix operation.
  struct Flight : Span {
    unsigned line = 0;
    unsigned lane = 0;  ///< A wave's flights in one lane never overlap or touch.
    std::uint64_t bytes = 0;
    std::string_view mnemonic;
  };

  struct Stall : Span {
    unsigned line = 0;
    std::string_view cause;
    bool blocking = false;
    const Flight* awaited = nullptr;  ///< The flight whose landing ended it, if one did.
  };

  /// A change in a wave's counter or, where it has none, in what it has queued on an engine.
  /// Those of one counter come in order of time.
  struct Count {
    WaveIndex wave = 0;
    std::string_view counter;
    Cycle time = 0;
    std::uint32_t value = 0;
  };

  virtual ~Timeline() = default;
  virtual void add_wave(const Span& life) = 0;
  virtual void add(const Flight& flight) = 0;
  virtual void add(const Stall& stall) = 0;
  virtual void add(const Count& count) = 0;
};

}  // namespace inflight::profile
