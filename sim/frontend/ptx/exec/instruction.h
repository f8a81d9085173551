#pragma once

#include <boost/container/small_vector.hpp>
#include <initializer_list>
#include <string>
#include <vector>

#include "frontend/ptx/parse/module.h"
#include "frontend/ptx/target.h"
#include "frontend/simt/flow_graph.h"
#include "frontend/simt/lane_function.h"
#include "frontend/simt/wave.h"

namespace inflight::ptx {

class Warp;
struct Instruction;

using Handler = void (*)(Warp&, const Instruction&);

/// How an instruction leaves, for the lanes that its guard lets through.
enum class Flow : std::uint8_t { next, jump, leaves };

using RegisterList = boost::container::small_vector<RegisterRange, 4>;

void add_registers(const Operand& operand, RegisterList& ranges);

/// As far as the opcode states it.
struct MatrixShape {
  std::uint32_t rows = 0;
  std::uint32_t columns = 0;
  std::uint32_t element_bits = 0;
};

/// The types of a `cvt`, and the letter of its rounding to an integer, if it has one.
struct Conversion {
  struct Type {
    char kind = 0;
    std::uint8_t bytes = 0;
  };
  Type to;
  Type from;
  char rounding = 0;
};

/// The qualifiers that handlers ask about as they run.
struct Qualifiers {
  bool relaxed = false, arrive = false, red = false, arrive_drop = false, expect_tx = false,
       complete_tx = false, noinc = false, tensor = false, multicast = false, read = false,
       block_scale = false, release = false, cta = false, shared_cluster = false, acquire = false,
       pair = false, source_size = false;
};

/// A statement, decoded once.
struct Instruction {
  Site site;
  Operand guard;
  /// Symbols have become immediates.
  std::vector<Operand> operands;

  Handler run = nullptr;
  /// What it yields unless its handler emits something, and what it yields if no lane runs it.
  Op op;
  Op idle;
  Flow flow = Flow::next;
  simt::Role role = simt::Role::quiet;
  bool writes_first_operand = false;
  /// It does nothing but compute its results from its operands.
  bool is_pure = false;
  /// Every live lane of the warp must reach it, or another like it, before any goes on.
  bool gathers_lanes = false;
  /// It uses a register that some wgmma names.
  bool uses_matrix_registers = false;
  bool is_wait = false;
  /// It waits for other threads: a test of a barrier that is only ever repeated until it succeeds,
  /// or the load of a flag in shared memory.
  bool blocks = false;
  /// A relaxed test of a barrier, from which a load can be reached with no fence between.
  bool lacks_acquire = false;

  // For the handler.
  simt::Arithmetic arithmetic;
  Space space = Space::generic;
  std::uint32_t size = 0;      ///< The bytes of an element.
  std::uint32_t elements = 1;  ///< In each lane's vector.
  MatrixShape matrix;
  Qualifiers has;
  /// Of an atomic access or a fence. All that spans the device counts as coherent.
  MemoryScope scope = MemoryScope::coherent;
  Conversion conversion;
  std::uint8_t truth_table = 0;  ///< For simt::bitwise.
  /// The field of a tensor map that it sets, or what an atomic does.
  std::string_view verb;
  bool takes_shared_address = false;  ///< It has a shared variable's name as a source.
  bool is_addition = false;
  bool is_wide_product = false;  ///< Of two 32-bit integers, to 64 bits.
  bool is_signed = false;
  bool is_atomic = false;
  bool is_uncached = false;
  /// Why it cannot be replayed or, if it can, a warning to give when it runs.
  std::string problem;

  RegisterList reads;
  RegisterList writes;
  RegisterList accumulators;
  RegisterList fragments;  ///< Of a wgmma's A, if that is in registers.

  unsigned line() const { return site.line; }
  const Operand& operator[](std::size_t index) const { return operands[index]; }
};

/// Where a branch can go.
std::vector<std::uint32_t> targets_of(const Instruction& branch);

/// An opcode, split at its dots, and the instruction that is being made from it.
class Decoder {
 public:
  Decoder(std::string_view opcode, Instruction& made, const Target& chip);

  std::string_view name() const { return words_.front(); }
  /// The n-th word after the name, or nothing.
  std::string_view word(std::size_t n) const { return n < words_.size() ? words_[n] : ""; }
  bool has(std::string_view qualifier) const;
  /// The first qualifier that starts with `prefix`, or nothing.
  std::string_view find(std::string_view prefix) const;
  /// The qualifiers that name types, in order.
  const std::vector<std::string_view>& types() const { return types_; }
  std::string_view type() const { return types_.empty() ? "" : types_.back(); }
  /// The state space that the n-th such qualifier names.
  Space space(std::size_t n = 0) const;
  /// The number in a qualifier such as ".x4" or ".v2", else 1.
  unsigned repeat(char letter) const;

  /// Throws TextError unless the operands fit `pattern`, one letter each: d a destination, s a
  /// source, a an address, v a vector or a source, n a count, l a label, t a table of labels, *
  /// anything. Those after a
  /// '?' may be left out.
  void expect(std::string_view pattern);
  void use(Handler handler, simt::Role role, std::string_view pattern);
  void cost(PipeId pipe, std::uint32_t issues = 1);
  /// The instruction ends the replay of a warp that reaches it.
  void refuse(std::string_view what);

  Instruction& instruction;
  const Target& target;

 private:
  std::vector<std::string_view> words_;
  std::vector<std::string_view> types_;
};

// Each family returns whether the opcode is one of its own.
bool decode_arithmetic(Decoder& d);
bool decode_move(Decoder& d);
bool decode_cross_lane(Decoder& d);
bool decode_control(Decoder& d);
bool decode_memory(Decoder& d);
bool decode_barrier(Decoder& d);
bool decode_mbarrier(Decoder& d);
bool decode_copy(Decoder& d);
bool decode_remote_write(Decoder& d);
bool decode_launch_control(Decoder& d);
bool decode_tensor_map(Decoder& d);
bool decode_wgmma(Decoder& d);
bool decode_tcgen05(Decoder& d);
/// Takes whatever is left.
void decode_opaque(Decoder& d);

/// Gives an instruction that computes on registers its pipe and cost.
void price_arithmetic(Decoder& d);

void run_nothing(Warp& warp, const Instruction& instruction);
void run_opaque(Warp& warp, const Instruction& instruction);
void run_arithmetic(Warp& warp, const Instruction& instruction);
/// Those of Warp, for its running instruction.
simt::LaneAccess flag_access(const Warp& warp);
std::optional<simt::Wave::FlagUpdate> flag_update_by(const Warp& warp, unsigned lane);
void run_test_wait(Warp& warp, const Instruction& instruction);
/// The lane that `lane` reads in a `shfl`, if that lies within its segment.
std::optional<unsigned> shuffle_source(const Instruction& shuffle, unsigned lane,
                                       std::uint32_t step, std::uint32_t bounds);

}  // namespace inflight::ptx
