#pragma once

#include "frontend/mosaic/compiled_kernel.h"
#include "frontend/simt/coverage.h"
#include "frontend/simt/remark_log.h"
#include "state/known_memory.h"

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
  /// Numbers the blocks of a window as they come up, since the whole array's shape is not known.
  std::uint64_t block_number(const Window& window, const Sizes& index);

  simt::RemarkLog log;
  /// Both sides of some branch have been replayed, one after the other.
  bool has_guessed = false;
  simt::Coverage coverage;  ///< By site.

 private:
  void begin_search(explore::Search& search) const;

  const CompiledKernel& compiled_;
  std::map<std::pair<SpaceId, WorkgroupIndex>, state::KnownMemory> memories_;
  std::vector<InputSet> sources_;
  std::map<const Window*, std::map<Sizes, std::uint64_t>> blocks_;
};

}  // namespace inflight::mosaic
