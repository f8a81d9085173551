#pragma once

#include <boost/icl/interval_set.hpp>
#include <deque>
#include <set>

#include "frontend/mosaic/compiled_kernel.h"

namespace inflight::mosaic {

/// What the TPU compiler wraps round a kernel's body on one core: the loop over the grid, and the
/// DMAs of the windows. At each point it starts the inputs that lie ahead, waits for this point's,
/// runs the body, starts the write-back of each finished block, and waits for earlier write-backs.
class Pipeline {
 public:
  explicit Pipeline(Core& core);

  void enter();
  /// For the scalar subcore, which has no grid of its own and no windows.
  void enter_as_sequencer();
  /// False once the core has done its share of the grid.
  bool begin_point();
  void end_point();
  void leave();
  /// Must see each load and store.
  void note_access(const Buffer& buffer, const Footprint& bytes, bool stores);

 private:
  struct Block {
    Sizes index;
    InputSet unknown = 0;

    /// A block that is not known counts as a new one.
    bool follows(const Block& other) const {
      return (unknown | other.unknown) == 0 && index == other.index;
    }
  };
  /// One window's progress. The n-th copy uses slot n modulo the number of slots.
  struct Flow {
    const Window* window = nullptr;
    std::uint64_t started = 0;
    std::uint64_t finished = 0;
    std::deque<std::int64_t> due = {};  ///< For each copy in flight, the point that waits for it.
    std::int64_t mapped = 0;            ///< The points whose block has been worked out.
    Block block = {};                   ///< That of the last of them.
    std::set<Sizes> written = {};
    bool has_new_block = true;
    bool starts_filled = false;
    /// For an output, what the body has stored since the block began.
    boost::icl::interval_set<Address> stored = {};
  };

  void bind_parameters();
  void meet_other_devices();
  void set_program_ids(const std::vector<ValueId>& arguments, std::int64_t point);
  /// Moves on to the next point's block, and says whether that is another.
  bool map_next(Flow& flow);
  void fetch_ahead(Flow& flow);
  void write_back(Flow& flow);
  void start_copy(Flow& flow, const Block& block, std::int64_t due);
  std::span<const std::int32_t> data_of(const Window& window) const;
  Footprint home_bytes(const Window& window, const Block& block) const;
  void begin_output_block(Flow& flow);
  void supply_data(const Window& window, const View& slot, const Block& block);
  void wait_until(Flow& flow, std::int64_t point);
  View slot(const Window& window, std::uint64_t copy) const;
  SyncVariable semaphore(const Window& window, std::uint64_t copy) const;

  Core& core_;
  const CompiledKernel& compiled_;
  std::vector<std::int64_t> first_;
  std::vector<std::int64_t> sizes_;
  std::int64_t points_ = 1;
  std::int64_t point_ = 0;
  std::vector<Flow> flows_;
};

}  // namespace inflight::mosaic
