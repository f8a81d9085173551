#pragma once

#include <array>
#include <cstdint>

#include "explore/terms.h"
#include "frontend/simt/vector_file.h"

namespace inflight::simt {

/// The arrays that a lane function works on: two dwords for each of three sources.
struct LaneSources {
  std::array<const std::uint32_t*, 3> low{};
  std::array<const std::uint32_t*, 3> high{};
};

/// A function of up to three integers or floats, with the widths that its C++ signature gives.
struct Arithmetic {
  std::uint64_t (*once)(std::uint64_t, std::uint64_t, std::uint64_t) = nullptr;
  /// Computes VectorFile::kChunk lanes, from lane `first` on.
  void (*chunk)(const LaneSources&, unsigned first, std::uint32_t* low,
                std::uint32_t* high) = nullptr;
  /// The same on terms. Null if the solver cannot reason about it.
  explore::Term (*formula)(explore::Terms&, const std::array<explore::Term, 3>&) = nullptr;
  std::uint8_t sources = 0;
  std::array<std::uint8_t, 3> source_bytes{};
  std::uint8_t result_bytes = 0;
  /// The low dword of the result needs only the low dwords of the sources.
  bool low_from_low = false;
};

/// What a function gives in each lane.
struct LaneResult {
  LaneBuffer low;
  LaneBuffer high;
  LaneMask low_known = 0;
  LaneMask known = 0;
  InputSet inputs = 0;
};

/// `read(source, dword, buffer)` gives the Lanes of an operand, in a wave that is `width` wide.
template <typename Read>
void evaluate(const Arithmetic& function, LaneMask active, unsigned width, const Read& read,
              LaneResult& result) {
  std::array<LaneBuffer, 6> buffers;
  LaneSources sources;
  result.low_known = result.known = active;
  for (unsigned i = 0; i < function.sources; ++i) {
    const Lanes low = read(i, 0, buffers[i]);
    sources.low[i] = low.bits;
    result.low_known &= low.known;
    result.inputs |= low.inputs;
    if (function.source_bytes[i] != 8) continue;
    const Lanes high = read(i, 1, buffers[3 + i]);
    sources.high[i] = high.bits;
    result.known &= high.known;
    result.inputs |= high.inputs;
  }
  result.known &= result.low_known;
  if (!function.low_from_low) result.low_known = result.known;
  for (unsigned lane = 0; lane < width && result.low_known != 0; lane += VectorFile::kChunk) {
    function.chunk(sources, lane, result.low.data(), result.high.data());
  }
}

}  // namespace inflight::simt
