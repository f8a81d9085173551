#include "frontend/mosaic/chip.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "text/error.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::mosaic {
namespace {

// A TensorCore's vector register, in 32-bit words.
constexpr std::uint64_t kSublanes = 8;
constexpr std::uint64_t kLanes = 128;

const Machine& checked(const Machine& machine, bool sparse) {
  if (machine.isa != "mosaic") {
    throw TextError(
        fmt::format("{} cannot run Mosaic; give a TPU, such as --config tpu-v5e", machine.name));
  }
  if (sparse && machine.coprocessor.units == 0) {
    throw TextError(fmt::format("the kernel is for a SparseCore, and {} has none", machine.name));
  }
  return machine;
}

OperationId operation(const Machine& machine, std::string_view name) {
  return require_named(machine.operations, "operation", name);
}

Compute work(const Machine& machine, std::string_view pipe_name, std::string_view type,
             double operations) {
  const PipeId id = require_named(machine.pipes, "pipe", pipe_name);
  const Machine::Pipe& pipe = machine.pipes[id];
  const auto rate = pipe.flops.find(type);
  if (rate == pipe.flops.end()) {
    throw TextError(fmt::format("the chip has no pipes.{}.flops.{}", pipe_name, type));
  }
  const double cycles =
      std::clamp<double>(std::ceil(operations / rate->second), pipe.cycles, 0x1p31);
  return {.pipe = id, .cycles = static_cast<std::uint32_t>(cycles), .holds_wave = true};
}

/// A vector as a stack of matrices.
struct Planes {
  explicit Planes(const Type& vector)
      : columns(static_cast<std::uint64_t>(vector.shape.empty() ? 1 : vector.shape.back())),
        rows(static_cast<std::uint64_t>(vector.shape.size() < 2 ? 1 : vector.shape.end()[-2])),
        count(vector.elements() == 0
                  ? 0
                  : static_cast<std::uint64_t>(vector.elements()) / rows / columns) {}

  std::uint64_t columns;
  std::uint64_t rows;
  std::uint64_t count;
};

/// The words of the registers that a vector fills, wholly or in part.
double padded_words(const Type& vector, unsigned bits) {
  const Planes planes(vector);
  return static_cast<double>(planes.count * round_up(divide_up(planes.rows * bits, 32), kSublanes) *
                             round_up(planes.columns, kLanes));
}

std::string_view matrix_rate(const Type& factor, bool exact) {
  if (factor.is_integer()) return factor.bits <= 4 ? "i4" : "i8";
  if (factor.bits <= 8) return "f8";
  return factor.bits == 32 && exact ? "f32" : "f16";  // f32 is rounded to bf16 by default
}

}  // namespace

Chip::Chip(const Machine& machine, bool sparse)
    : machine(checked(machine, sparse)),
      sparse(sparse),
      cores(sparse ? machine.coprocessor.units : machine.units),
      subcores(sparse ? machine.coprocessor.simds : 1),
      scalar{.pipe = require_named(machine.pipes, "pipe", "scalar")},
      branch{.pipe = require_named(machine.pipes, "pipe", "control"), .jumps = true},
      access(operation(machine, sparse ? "sparse_ds" : "ds")),
      copy_in(operation(machine, sparse ? "sparse_copy" : "async_load")),
      copy_out(operation(machine, sparse ? "sparse_copy" : "async_store")),
      low_priority_copy(operation(machine, sparse ? "sparse_copy" : "low_priority_copy")),
      remote_copy(operation(machine, sparse ? "sparse_copy" : "remote_copy")) {}

SpaceId Chip::space(std::string_view name) const {
  if (is_one_of(name, {"hbm", "any", "host"})) return SpaceId::global;
  if (name == "vmem_shared") name = "shared";
  return require_named(machine.spaces, "scratchpad",
                       fmt::format("{}{}", sparse ? "sparse_" : "", name));
}

std::uint64_t Chip::padded_bytes(const Type& memref) const {
  if (sparse || memref.space != "vmem" || memref.elements() == 0) return memref.bytes();
  const std::size_t rank = memref.shape.size();
  const auto columns = static_cast<std::uint64_t>(rank < 1 ? 1 : memref.shape[rank - 1]);
  if (rank < 2) return round_up(memref.bytes(), kLanes * 4);
  // A tile has 8 rows, or for a shorter array the next power of two that fills a row of words.
  const auto rows = static_cast<std::uint64_t>(memref.shape[rank - 2]);
  const std::uint64_t tile_rows =
      std::max<std::uint64_t>(std::min(std::bit_ceil(rows), kSublanes), 32 / memref.bits);
  const std::uint64_t planes = static_cast<std::uint64_t>(memref.elements()) / rows / columns;
  return planes * round_up(rows, tile_rows) * round_up(columns, kLanes) * memref.bits / 8;
}

Compute Chip::elementwise(const Type& vector, bool transcendental) const {
  if (sparse) return work(machine, "sparse_vector", "f32", static_cast<double>(vector.bytes()) / 4);
  const unsigned bits = vector.bits == 1 ? 32 : vector.bits;  // a mask has a lane for each word
  return work(machine, transcendental ? "transcendental" : "vector", "f32",
              padded_words(vector, bits));
}

bool Chip::fills_lanes(const Type& vector) { return Planes(vector).columns % kLanes == 0; }

Compute Chip::matmul(const Type& result, std::int64_t depth, const Type& factor, bool exact) const {
  const Machine::Pipe& pipe = machine.pipes[require_named(machine.pipes, "pipe", "matrix")];
  const std::uint64_t width = pipe.width != 0 ? pipe.width : kLanes;
  const Planes planes(result);
  // The next weights load while rows stream through the present ones.
  const std::uint64_t rows =
      std::max<std::uint64_t>(round_up(planes.rows, kSublanes), pipe.weight_rows);
  return work(machine, "matrix", matrix_rate(factor, exact),
              2 * static_cast<double>(planes.count * rows * round_up(planes.columns, width)) *
                  static_cast<double>(round_up(static_cast<std::uint64_t>(depth), width)));
}

std::optional<Compute> Chip::spill_of(const Type& vector) const {
  // The compiler works on as many rows at a time as a register has lanes.
  const Planes planes(vector);
  const std::uint64_t live =
      divide_up(std::min(planes.rows, kLanes) * vector.bits / 32, kSublanes) *
      divide_up(planes.columns, kLanes);
  const std::uint32_t registers = machine.unit.vector_registers;
  if (sparse || machine.unit.spill_bandwidth == 0 || live <= registers) return std::nullopt;
  const double bytes = 4 * padded_words(vector, vector.bits) *
                       static_cast<double>(live - registers) / static_cast<double>(live);
  return Compute{.pipe = require_named(machine.pipes, "pipe", "vector"),
                 .cycles = static_cast<std::uint32_t>(
                     std::clamp(bytes / machine.unit.spill_bandwidth, 1.0, 0x1p31)),
                 .holds_wave = true};
}

}  // namespace inflight::mosaic
