#pragma once

#include "frontend/mosaic/compiled_kernel.h"
#include "frontend/simt/coverage.h"
#include "frontend/simt/remark_log.h"
#include "state/known_memory.h"
#include "state/unshaped_array.h"

namespace inflight::mosaic {

/// What the cores of one pass share. A DMA's known contents move as it starts: any access that
/// could tell the difference is a hazard.
class World {
 public:
  explicit World(const CompiledKernel& compiled);

  state::KnownMemory& memory(SpaceId space, const CoreId& owner);
  /// Puts `words` at the start of a view.
  void fill(const View& view, const CoreId& owner, std::span<const std::int32_t> words);
  /// The parameters whose contents may have reached a buffer.
  InputSet& sources(const Buffer& buffer) { return sources_[buffer.id]; }
  /// The array behind windows, whose shape the text does not give.
  state::UnshapedArray& array(const Buffer& home) { return arrays_[home.id]; }

  simt::RemarkLog log;
  /// Both sides of some branch have been replayed, or a stale output read. A search must settle it.
  bool has_guessed = false;
  bool has_found_inherited_dma = false;
  /// What each semaphore that outlives the kernel holds, by its owner and number.
  std::map<std::pair<WorkgroupIndex, std::uint64_t>, std::int64_t> balances;
  simt::Coverage coverage;  ///< By site.

 private:
  void begin_search(explore::Search& search) const;

  const CompiledKernel& compiled_;
  std::map<std::pair<SpaceId, WorkgroupIndex>, state::KnownMemory> memories_;
  std::vector<InputSet> sources_;
  std::map<std::uint32_t, state::UnshapedArray> arrays_;
};

}  // namespace inflight::mosaic
