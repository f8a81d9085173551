#pragma once

#include <functional>

#include "frontend/mosaic/kernel.h"
#include "frontend/mosaic/kinds.h"
#include "frontend/mosaic/view.h"

namespace inflight::mosaic {

class Core;

/// A place in the code.
enum class Label : std::uint32_t {};

struct Instruction {
  const Site* site = nullptr;
  std::function<void(Core&)> run;
};

/// An operand that the compiler moves between HBM and the core, block by block or whole.
struct Window {
  const Parameter* parameter = nullptr;
  bool is_output = false;
  std::uint32_t slots = 1;
  bool one_block = false;  ///< It is the same at every grid point.
  const Buffer* home = nullptr;
  /// The type of the whole array, if some parameter that is one buffer with this shows it.
  const Type* whole = nullptr;
  const Buffer* staging = nullptr;
  const Buffer* semaphores = nullptr;
  std::optional<Label> index_map = std::nullopt;
  std::vector<ValueId> block_index = {};  ///< What the index map returns.
  std::size_t index = 0;                  ///< Of its parameter.
  const Site* start_site = nullptr;
  const Site* wait_site = nullptr;
};

/// A DMA that an earlier kernel has started, and this one waits for.
struct InheritedDma {
  WaveIndex wave = 0;
  const Site* site = nullptr;
  Transfer copy;
};

/// A kernel compiled for one chip and launch: what every core of every pass shares.
struct CompiledKernel {
  /// Throws InputError.
  CompiledKernel(const SourceFile& source, const Kernel& kernel, const Machine& machine,
                 const LaunchOptions& options);
  CompiledKernel(const CompiledKernel&) = delete;
  CompiledKernel& operator=(const CompiledKernel&) = delete;

  const Type& type(ValueId value) const { return kernel.module->type(value); }
  WorkgroupIndex workgroup(const CoreId& id) const {
    return id.device * launch.workgroups + id.core;
  }
  WaveIndex wave(const CoreId& id) const { return workgroup(id) * launch.waves + id.subcore; }
  /// The subcores that run the kernel's own function. The sequencer, if any, comes after them.
  std::uint32_t subcores() const { return launch.waves - (kernel.sequencer != nullptr ? 1 : 0); }
  bool is_sequencer(std::uint32_t subcore) const { return subcore == subcores(); }
  /// What options say that a parameter holds on a device. Empty if they say nothing.
  std::span<const std::int32_t> data_on(std::size_t parameter, std::uint32_t device) const;
  /// The memref parameter that an option names.
  std::size_t parameter_named(const std::string& key) const;
  /// Storage under the name of a value.
  const Buffer& allocate(ValueId memref);
  const Site* add_site(unsigned line, std::string_view mnemonic);
  std::string remedy(InputSet unknown) const;
  /// As in Program. Each fills a whole memref with one value.
  std::vector<std::string> options_for(InputSet unknown) const;
  std::optional<WordOption> option_for(Address word) const;

  const SourceFile& source;
  const Kernel& kernel;
  Chip chip;
  Layout layout;
  Launch launch;
  std::vector<std::int64_t> bounds;
  /// The axis whose points the cores share out.
  std::optional<std::size_t> split_axis;
  std::map<unsigned, BranchChoice> branches;
  explore::Search* search;
  /// By memref parameter: its contents, and where it is kept between launches.
  std::map<std::size_t, std::vector<std::int32_t>> data;
  std::map<std::pair<std::size_t, std::uint32_t>, std::vector<std::int32_t>> device_data;
  std::vector<const Buffer*> homes;
  std::vector<Window> windows;
  const Buffer* barrier_semaphore = nullptr;
  std::deque<Site> sites;
  std::vector<Instruction> code;
  IdVector<Label, std::size_t> labels;
  Label sequencer_entry{};
  std::vector<Remark> remarks;
  mutable Footprints footprints;
  /// Each pass may find more, and the next starts with them in flight.
  mutable std::vector<InheritedDma> inherited_dmas;

 private:
  void check_branch_options() const;
  void choose_bounds(const LaunchOptions& options);
  void choose_cores(const LaunchOptions& options);
  void read_data(const LaunchOptions& options);
  void list_lasting_semaphores();
  void place_parameter(std::size_t index);
  void find_outputs(const LaunchOptions& options);
  void find_aliases(const LaunchOptions& options);
  void split_parallel_axis(const LaunchOptions& options);
  const Buffer& home_of(std::size_t index);
  void add_window(std::size_t index);

  std::size_t first_output_ = 0;
  std::vector<std::size_t> first_aliases_;
  std::deque<std::string> mnemonics_;
};

}  // namespace inflight::mosaic
