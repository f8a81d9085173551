#pragma once

#include <span>

#include "frontend/mosaic/compiled_kernel.h"

namespace inflight::mosaic {

class CoreTerms;

/// Flattens a kernel into steps: for each operation, closures that act on a Core.
/// Whatever can be settled from the text is settled here, once.
class Compiler {
 public:
  /// Handlers throw TextError for an operation that MLIR's verifier would refuse.
  struct Handler {
    std::string_view name;
    void (*compile)(Compiler&, const Operation&);
  };

  explicit Compiler(CompiledKernel& compiled) : compiled_(compiled) {}

  /// Throws InputError.
  void compile_kernel();

  CompiledKernel& compiled() const { return compiled_; }
  const Type& type(ValueId value) const { return compiled_.type(value); }
  std::int64_t followed_lanes(ValueId value) const {
    return compiled_.kernel.module->values[value].followed_lanes;
  }
  /// `value`, which must be a memref of data, or of one semaphore.
  ValueId data_ref(ValueId value) const;
  ValueId semaphore_ref(ValueId value) const;

  /// Adds a step to the operation that is being compiled.
  void emit(std::function<void(Core&)> step);
  /// Adds a step that only a search takes, and that gives the operation's results their terms.
  /// Without one, they get a digest of the operands.
  void follow(std::function<void(CoreTerms&)> step);
  /// The operation's own step does that.
  void follows_itself() { is_followed_ = true; }
  void give_up(std::string reason);
  Label label();
  void place(Label label) { compiled_.labels[label] = compiled_.code.size(); }
  /// Compiles all but the region's terminator, and returns the values that it passes on.
  std::vector<ValueId> compile(const Region& region);
  /// Semaphores allocated since the innermost scope began.
  std::vector<const Buffer*>& scoped_semaphores() { return scoped_semaphores_; }

 private:
  void compile(const Operation& operation);
  void compile_sequencer(const Operation& function);
  void compile_index_map(Window& window);

  CompiledKernel& compiled_;
  const Site* site_ = nullptr;
  bool is_followed_ = false;
  IdVector<ValueId, std::uint32_t> uses_;
  std::vector<const Buffer*> scoped_semaphores_;
};

using Handlers = std::span<const Compiler::Handler>;

// Each is defined in the file of its name.
Handlers access_handlers();
Handlers arithmetic_handlers();
Handlers control_handlers();
Handlers dma_handlers();
Handlers memref_handlers();
Handlers semaphore_handlers();
Handlers vector_handlers();

/// What an operation that only computes costs.
Compute cost_of(const Compiler& compiler, const Operation& operation);
/// Compiles an operation that only computes, and whose results are not followed.
void compile_opaque(Compiler& compiler, const Operation& operation);

}  // namespace inflight::mosaic
