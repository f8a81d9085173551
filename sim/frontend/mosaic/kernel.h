#pragma once

#include <string>
#include <vector>

#include "frontend/mosaic/module.h"
#include "op/input.h"

namespace inflight::mosaic {

struct GridAxis {
  enum class Kind : std::uint8_t { arbitrary, parallel, cores, subcores };
  Kind kind = Kind::arbitrary;
  std::optional<std::int64_t> bound;  ///< Absent if it is dynamic.
};

/// A memref parameter.
struct Parameter {
  enum class Role : std::uint8_t { prefetched, input, output, scratch };
  Role role = Role::input;
  ValueId value{};
  /// The function from grid points to the blocks of its window, if it has one.
  const Operation* index_map = nullptr;
  bool single_buffer = false;
  bool may_revisit = false;
  /// For a `pl.Element` window, whose map gives offsets: the padding before each axis.
  std::optional<std::vector<std::int64_t>> element_padding = std::nullopt;
  /// It is taken for an input that the body changes in place, and could be an output.
  bool is_changed_in_place = false;
  /// For a semaphore: some operation of the kernel signals it.
  bool is_signalled = false;
};

/// What the attributes and the body of a kernel's function say about its launch.
struct Kernel {
  std::string name;
  const Module* module = nullptr;
  const Operation* function = nullptr;
  /// What a SparseCore's scalar subcore runs beside it, on the same parameters.
  const Operation* sequencer = nullptr;
  std::string_view core_type;
  std::vector<GridAxis> grid;
  std::vector<Parameter> parameters;
  bool uses_barrier_semaphore = false;
  /// Why it cannot be replayed on its own, if so.
  std::string obstacle;

  bool on_sparse_core() const { return core_type.starts_with("sc_"); }
  KernelInfo info() const;
};

bool is_kernel(const Operation& function);
/// Whether it is only the `sequencer` of another function's kernel.
bool is_sequencer(const Module& module, const Operation& function);
/// Throws TextError.
Kernel describe_kernel(const Module& module, const Operation& function);

}  // namespace inflight::mosaic
