#pragma once

#include <algorithm>
#include <boost/container/flat_set.hpp>
#include <boost/container/small_vector.hpp>
#include <map>
#include <unordered_map>
#include <vector>

#include "check/findings/judge.h"

namespace inflight::check {

/// The distinct ways in which the program touches scratchpads, and which of them
/// conflict. Every workgroup touches the same ones, so bytes are compared once for a launch.
class CellTable {
 public:
  struct Cell {
    Footprint bytes;
    bool atomic = false;
    bool writes = false;
    std::vector<std::uint32_t> conflicts;
    /// For one that reads, some writes that hold all its bytes.
    std::vector<std::uint32_t> cover = {};
    /// The sites that have read it when it was not all written.
    boost::container::flat_set<std::uint32_t> early_readers = {};
  };

  std::uint32_t find(const Touch& touch);
  const Cell& operator[](std::uint32_t cell) const { return cells_[cell]; }
  /// For a site's first read of a cell in a workgroup. Notes it unless the cells that `was_touched`
  /// hold it.
  template <typename WasTouched>
  void note_read(std::uint32_t number, std::uint32_t site, const WasTouched& was_touched) {
    Cell& cell = cells_[number];
    if (cell.early_readers.contains(site) ||
        (!cell.cover.empty() && std::ranges::all_of(cell.cover, was_touched)))
      return;
    cell.cover.clear();
    std::ranges::copy_if(cell.conflicts, std::back_inserter(cell.cover), [&](std::uint32_t other) {
      return cells_[other].writes && !cells_[other].atomic && was_touched(other);
    });
    if (is_covered(cell)) return;
    cell.cover.clear();
    cell.early_readers.insert(site);
    ++unwritten_reads_;
  }
  std::size_t unwritten_reads() const { return unwritten_reads_; }

 private:
  struct Key {
    std::uint64_t mode;
    const Shape* shape;
    Address base;
    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    std::size_t operator()(const Key& key) const noexcept {
      return ((key.mode << 8) + key.base * 31 + key.shape->id) * 0x9e3779b97f4a7c15 >> 32;
    }
  };
  /// Cells by the power of two that their extent is below, and then by their first byte. So those
  /// that may overlap some bytes are found without looking at the others.
  using Index = std::map<unsigned, std::multimap<Address, std::uint32_t>>;

  std::uint32_t add(const Touch& touch);
  bool is_covered(const Cell& cell) const;
  void link(std::uint32_t cell, const Index& others);

  std::vector<Cell> cells_;
  std::size_t unwritten_reads_ = 0;
  Index readers_;
  Index writers_;
  std::unordered_map<Key, std::uint32_t, KeyHash> by_key_;
  /// Quicker to search than the map, and large enough for a loop.
  static constexpr std::size_t kRecent = 2048;
  std::vector<std::pair<Key, std::uint32_t>> recent_{kRecent};
};

/// The latest accesses to one workgroup's scratchpads, from each site and wave.
class ScratchpadShadow {
 public:
  void touch(const Touch& touch, const WaveOrder& wave, CellTable& cells, Judge& judge);

 private:
  bool is_overwritten(const Touch& earlier, const CellTable::Cell& cell, const Footprint& later,
                      const CellTable& cells) const;

  std::uint32_t touches_ = 0;
  std::vector<boost::container::small_vector<Access, 1>> accesses_;  // by cell
};

}  // namespace inflight::check
