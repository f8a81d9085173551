#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace inflight {

using Cycle = std::uint64_t;
using Address = std::uint64_t;

// Rows of the machine's tables. A front end looks them up by name, once.
enum class CounterId : std::uint8_t {};
enum class EngineId : std::uint8_t {};
enum class OperationId : std::uint8_t {};
enum class PipeId : std::uint8_t {};
/// Global memory, or one of the machine's scratchpads.
enum class SpaceId : std::uint8_t { global = 0 };

/// Who sees an access to global memory with no help from cache maintenance. Each takes in those
/// before it. `coherent` is for inputs that say nothing of caches.
enum class MemoryScope : std::uint8_t { wave, workgroup, cluster, device, system, coherent };
constexpr std::array<std::string_view, 6> kScopeNames = {"wave",   "workgroup", "cluster",
                                                         "device", "system",    "coherent"};

/// Workgroups and waves are numbered across the whole launch, device by device.
using WorkgroupIndex = std::uint32_t;
using WaveIndex = std::uint32_t;

template <typename Id>
constexpr std::size_t index_of(Id id) {
  return static_cast<std::size_t>(id);
}

/// A vector that takes only the right kind of index.
template <typename Id, typename T>
class IdVector : public std::vector<T> {
 public:
  using std::vector<T>::vector;
  T& operator[](Id id) { return this->data()[index_of(id)]; }
  const T& operator[](Id id) const { return this->data()[index_of(id)]; }

  std::vector<Id> ids() const {
    std::vector<Id> all;
    all.reserve(this->size());
    for (std::size_t i = 0; i < this->size(); ++i) all.push_back(static_cast<Id>(i));
    return all;
  }
};

}  // namespace inflight
