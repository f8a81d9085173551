#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "frontend/simt/flow_graph.h"
#include "frontend/simt/lane_function.h"
#include "op/op.h"

namespace inflight::amdgpu {

class Wave;
struct Instruction;

using Handler = void (*)(Wave&, const Instruction&);

enum class Unit : std::uint8_t { control, scalar, vector, transcendental, matrix };

/// How an instruction leaves.
enum class Flow : std::uint8_t { next, branch, jump, leaves };

using simt::Arithmetic;
using simt::LaneSources;

struct MemoryForm {
  enum class Family : std::uint8_t { ds, global, flat, scratch, buffer, scalar, scalar_buffer };
  enum class Verb : std::uint8_t { load, store, atomic };
  enum class Half : std::uint8_t { none, low, high };

  Family family = Family::global;
  Verb verb = Verb::load;
  std::uint8_t size = 4;
  bool sign_extends = false;
  Half half = Half::none;
  /// For a DS instruction with two addresses, the elements that one step of an offset spans.
  std::uint8_t pair_stride = 0;
  bool adds_lane = false;   ///< The address is a scalar plus four times the lane.
  bool transposes = false;  ///< The values end up in other lanes, and are not followed.
  bool is_block = false;    ///< M0 selects which of 32 dwords move.
  /// For an atomic whose result is followed.
  std::optional<Signal::Update> update = std::nullopt;
  bool subtracts = false;
  bool wraps = false;     ///< It counts by 1, within the bound that its data gives.
  bool is_typed = false;  ///< A format decides which bytes move, and it is not followed.

  bool is_scalar() const { return family == Family::scalar || family == Family::scalar_buffer; }
};

/// Registers that an instruction uses without naming them.
enum Implicit : std::uint8_t {
  kNothingImplicit = 0,
  kReadsScc = 1,
  kWritesScc = 2,
  kReadsVcc = 4,
  kReadsM0 = 8,
  kWritesExec = 16,
  /// M0 picks the registers that it moves, or that later instructions will use.
  kIndexesRegisters = 32,
  /// A hardware register, which steers the wave's later instructions.
  kWritesMode = 64,
};

/// One row of the instruction tables.
struct Opcode {
  Handler run = nullptr;
  /// One letter for each operand; those after '?' may be absent. See operand_binding.cpp.
  std::string_view operands = {};
  Unit unit = Unit::control;
  std::uint8_t implicit = 0;
  simt::Role role = simt::Role::quiet;
  Flow flow = Flow::next;
  /// What the handler needs to tell its instructions apart: a truth table, a condition or a mode.
  std::uint32_t variant = 0;
  Arithmetic arithmetic = {};
  /// The form with the `clamp` modifier, if that is followed.
  Arithmetic clamped = {};
  MemoryForm memory = {};

  bool has(Implicit use) const { return (implicit & use) != 0; }
  bool is_relative_move() const { return has(kIndexesRegisters) && !has(kWritesMode); }
};

/// Mnemonics of every supported generation, without encoding suffixes.
class OpcodeTable {
 public:
  static const OpcodeTable& instance();

  /// `names` holds one or more spellings, separated by blanks.
  void add(std::string_view names, const Opcode& opcode);
  const Opcode* find(std::string_view name) const;
  const std::map<std::string, Opcode, std::less<>>& all() const { return rows_; }

 private:
  std::map<std::string, Opcode, std::less<>> rows_;
};

// Each family of instructions has a file that holds both its rows and its handlers.
void add_scalar_alu(OpcodeTable& table);
void add_vector_alu(OpcodeTable& table);
void add_vector_compares(OpcodeTable& table);
void add_cross_lane(OpcodeTable& table);
void add_control(OpcodeTable& table);
void add_hardware_registers(OpcodeTable& table);
void add_vector_modes(OpcodeTable& table);
void add_barriers(OpcodeTable& table);
void add_memory(OpcodeTable& table);
void add_copies(OpcodeTable& table);
void add_cache_maintenance(OpcodeTable& table);

/// Arithmetic whose result is not followed: floating point, packed and matrix instructions, and
/// any that merely looks like arithmetic. Null for anything that could touch memory or other waves.
const Opcode* opaque_opcode(std::string_view name, bool first_operand_is_register);
/// Whether the opaque instruction belongs to a family that is left out on purpose.
bool is_opaque_by_design(std::string_view name);

}  // namespace inflight::amdgpu
