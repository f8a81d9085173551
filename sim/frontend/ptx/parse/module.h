#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "op/input.h"
#include "op/program.h"
#include "text/source_file.h"

namespace inflight::ptx {

struct Operand {
  enum class Kind : std::uint8_t {
    sink,  ///< "_", or no operand at all.
    reg,
    immediate,
    symbol,   ///< A variable or a function; `value` is an offset.
    label,    ///< `value` numbers a statement.
    list,     ///< "{a, b}", "(a, b)" or a table of branch targets.
    pair,     ///< "a|b".
    address,  ///< "[a + value]", perhaps with a list of coordinates as its second part.
  };

  Kind kind = Kind::sink;
  bool negated = false;
  bool is_predicate = false;
  /// A register's first 32-bit word, and how many it has.
  std::uint16_t word = 0;
  std::uint8_t words = 0;
  std::int64_t value = 0;
  std::string_view name = {};
  std::vector<Operand> parts = {};

  bool is(Kind other) const { return kind == other; }
};

/// Calls `visit` for every register in an operand.
template <typename Visit>
void for_each_register(const Operand& operand, const Visit& visit) {
  if (operand.is(Operand::Kind::reg)) visit(operand);
  for (const Operand& part : operand.parts) for_each_register(part, visit);
}

struct Statement {
  unsigned line = 0;
  Operand guard;
  std::string_view opcode;  ///< With all its qualifiers.
  std::vector<Operand> operands;
  /// A pragma forbids unrolling the loop that holds it.
  bool stays_rolled = false;
};

enum class Space : std::uint8_t { generic, global, shared, local, param };

struct Variable {
  std::string_view name;
  Space space = Space::global;
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  bool is_unsized = false;  ///< As dynamic shared memory is.
  bool is_float = false;
  bool is_predicate = false;
  bool is_array = false;
  bool is_marked_pointer = false;
};

/// A kernel or a function, with its registers numbered and its labels resolved.
struct Function {
  std::string_view name;
  unsigned line = 0;
  std::vector<Variable> parameters;
  /// What a function that is no kernel returns, and the parameters of the calls in its body.
  std::vector<Variable> results;
  std::vector<Variable> call_parameters;
  std::vector<Variable> variables;
  std::vector<Statement> statements;
  /// By word. Special registers such as %tid.x are among them.
  std::vector<std::string_view> register_names;
  std::vector<std::uint16_t> special_registers;

  std::optional<Dim3> required_block;
  std::optional<Dim3> largest_block;
  std::optional<Dim3> required_cluster;
  std::uint32_t max_registers = 0;
  bool stays_rolled = false;  ///< A pragma forbids unrolling any of its loops.
};

/// A PTX file.
struct Module {
  /// A line of the source that the PTX was compiled from.
  struct Origin {
    std::int64_t file = 0;
    std::int64_t line = 0;
  };

  SourcePtr source;
  std::string_view target;
  bool stays_rolled = false;  ///< A pragma forbids unrolling any loop in the file.
  std::vector<Variable> variables;
  std::vector<Function> kernels;
  /// Names and opcodes that inlining has made.
  std::deque<std::string> made_text;
  std::map<std::int64_t, std::string_view> files;
  std::map<unsigned, Origin> origins;  ///< Each holds from its line of the PTX on.

  /// "matmul.py:41", or nothing.
  std::string origin(unsigned line) const;
  std::vector<Frame> frames(unsigned line) const;
};

/// Throws InputError.
Module parse_module(SourcePtr source);

/// The bytes of a type such as "f32", "b128" or "bf16x2"; 0 if the word names none.
unsigned type_bytes(std::string_view type);

}  // namespace inflight::ptx
