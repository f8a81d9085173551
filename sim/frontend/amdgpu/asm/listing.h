#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "frontend/amdgpu/asm/metadata.h"
#include "frontend/amdgpu/asm/translation.h"
#include "op/program.h"
#include "text/source_file.h"

namespace inflight::amdgpu {

/// Text that cannot be read as it stands, though an assembler may make plain assembly of it.
class NeedsAssembler : public InputError {
 public:
  using InputError::InputError;
};

/// An assembly file, split into statements, labels and kernels. Instructions stay text: a file
/// may hold thousands of kernels, and only one is decoded.
class Listing {
 public:
  /// An instruction, or data among the instructions, without its comments.
  struct Statement {
    std::string_view text;
    /// In the user's file. Several statements may share one, and macros put them out of order.
    unsigned line = 0;
    /// The line of the latest `.loc` in the assembly; 0 if there is none.
    unsigned loc = 0;
  };

  /// The statement for a `.size` directive. Shaders return by running into it.
  static constexpr std::string_view kEndOfFunction = ".size";

  struct Function {
    std::string_view name;
    unsigned line = 0;
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    bool is_kernel = false;
    /// The `.amdhsa_` directives, without that prefix.
    const std::map<std::string_view, std::string_view>* descriptor = nullptr;
    const Metadata* metadata = nullptr;
  };

  /// Throws NeedsAssembler for macros and their kin.
  explicit Listing(SourcePtr source);
  Listing(SourcePtr source, Translation translation);

  const SourceFile& source() const { return *source_; }
  const std::string& target() const { return target_; }
  const std::vector<Statement>& statements() const { return statements_; }
  const std::vector<Function>& functions() const { return functions_; }
  const Function& function_at(std::uint32_t statement) const;

  const SourceFile& assembly() const { return *assembly_; }
  bool is_translated() const { return assembly_ != source_; }
  bool is_disassembly() const { return !addresses_.empty(); }
  /// From the start of the code. Only a disassembly has true ones.
  Address address_of(std::uint32_t statement) const;
  std::optional<std::uint32_t> statement_at(Address address) const;

  /// The statement that a label stands before.
  std::optional<std::uint32_t> label(std::string_view name) const;
  /// The value of an expression of numbers, labels and `.set` symbols. Throws TextError.
  std::int64_t evaluate(std::string_view expression) const { return evaluate(expression, 0); }
  std::optional<std::int64_t> descriptor_field(const Function& function,
                                               std::string_view name) const;
  /// "matmul.py:41", "ring+0x54" in a disassembly, or nothing.
  std::string origin(unsigned line) const;
  std::vector<Frame> frames(unsigned line) const;
  /// LLVM leaves a comment for each `asyncmark` and `wait_asyncmark`.
  bool follows_wait_for_marks(unsigned line) const;
  unsigned marks_between(unsigned from, unsigned to) const;

 private:
  class Reader;
  std::int64_t evaluate(std::string_view expression, int depth) const;
  const Statement* statement_on(unsigned line) const;
  /// The lines between the instruction on `line` and the one before it, nearest first.
  std::vector<std::string_view> lines_above(unsigned line) const;

  SourcePtr source_;
  SourcePtr assembly_;  // the source itself, or its translation
  std::string target_;
  std::vector<Address> addresses_;
  std::vector<Statement> statements_;
  bool lines_ascend_ = true;
  std::deque<std::string> rewritten_;  // lines that had a comment in the middle
  std::vector<Function> functions_;
  std::unordered_map<std::string_view, std::uint32_t> labels_;
  std::unordered_map<std::string_view, std::string_view> symbols_;
  /// By number, a folder and a name.
  std::map<std::int64_t, std::pair<std::string, std::string>> origin_files_;
  std::map<std::string_view, std::map<std::string_view, std::string_view>> descriptors_;
  std::map<std::string, Metadata, std::less<>> metadata_;
};

}  // namespace inflight::amdgpu
