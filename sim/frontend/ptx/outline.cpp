#include "frontend/ptx/outline.h"

#include "frontend/simt/outline.h"
#include "text/strings.h"

namespace inflight::ptx {
namespace {

class PtxOutliner {
 public:
  explicit PtxOutliner(const Kernel& kernel)
      : code_(kernel.code()),
        target_(kernel.target()),
        outline_(simt::blank_outline(target_.machine, kernel,
                                     kernel.function().required_block.has_value())) {}

  Outline make() && {
    outline_.steps.reserve(code_.instructions().size());
    for (const Instruction& instruction : code_.instructions())
      outline_.steps.push_back(step_for(instruction));
    return std::move(outline_);
  }

 private:
  using Step = Outline::Step;

  Outline::Queues queues(std::optional<OperationId> operation) const {
    return simt::queues_of(target_.machine, operation);
  }
  Outline::Queues bulk_queues() const {
    return queues(target_.bulk_store) | queues(target_.bulk_store_read);
  }

  Step step_for(const Instruction& instruction) {
    const std::uint32_t index = code_.index_of(instruction);
    const auto& successors = code_.graph()[index].successors;
    Step step{.line = instruction.line(), .branches = successors.size() > 1};
    std::ranges::copy_if(successors, std::back_inserter(step.successors),
                         [&](std::uint32_t next) { return next < code_.instructions().size(); });
    step.reads.assign(instruction.reads.begin(), instruction.reads.end());
    step.writes.assign(instruction.writes.begin(), instruction.writes.end());
    if (instruction.flow == Flow::leaves && !step.branches)
      step.drains = queues(target_.bulk_store_read);
    if (instruction.is_pure) return step;

    const std::string_view opcode = instruction.site.mnemonic;
    const std::string_view family = opcode.substr(0, opcode.find('.'));
    if (family == "cp") {
      describe_copy(step, instruction, opcode);
    } else if (family == "wgmma" || family == "tcgen05") {
      describe_matrix(step, instruction, opcode);
    } else if (is_one_of(family, {"bar", "barrier", "mbarrier"})) {
      if (!contains(opcode, "wait") && !contains(opcode, ".warp"))
        step.role = Outline::Role::barrier;
    } else {
      describe_access(step, instruction, family);
    }
    return step;
  }

  static void add_wait(Step& step, const Instruction& instruction, CounterId counter) {
    const auto count = instruction.operands.empty() ? 0 : instruction[0].value;
    step.waits.push_back({counter, static_cast<std::uint32_t>(count)});
  }

  void describe_copy(Step& step, const Instruction& instruction, std::string_view opcode) const {
    const bool is_bulk = contains(opcode, ".bulk");
    if (contains(opcode, ".commit_group")) {
      step.counts = is_bulk ? bulk_queues() : queues(target_.async_load);
    } else if (instruction.is_wait) {
      add_wait(step, instruction,
               target_.counter_of(!is_bulk               ? target_.async_load
                                  : instruction.has.read ? target_.bulk_store_read
                                                         : target_.bulk_store));
    } else if (instruction.role == simt::Role::copy) {
      const bool stores = contains(opcode, ".bulk_group");
      step.is_copy = true;
      step.issues = stores ? bulk_queues() : is_bulk ? 0 : queues(target_.async_load);
      step.loads = stores ? Outline::kScratchpad : Outline::kGlobal;
      step.stores = stores ? Outline::kGlobal : Outline::kScratchpad;
    }
  }

  void describe_matrix(Step& step, const Instruction& instruction, std::string_view opcode) const {
    const bool is_wgmma = opcode.starts_with("wgmma");
    if (!is_wgmma && !target_.tmem) return;
    if (instruction.is_wait) {
      add_wait(step, instruction,
               target_.counter_of(is_wgmma                   ? *target_.wgmma
                                  : contains(opcode, "::ld") ? target_.tmem->load
                                                             : target_.tmem->store));
    } else if (opcode.starts_with("wgmma.commit_group")) {
      step.counts = queues(target_.wgmma);
    } else if (opcode.starts_with("wgmma.mma_async")) {
      step.issues = queues(target_.wgmma);
      step.is_copy = true;
      step.loads = Outline::kScratchpad;
    } else if (!contains(opcode, ".fence") && !contains(opcode, ".commit")) {
      // Tensor memory counts as one more scratchpad.
      const bool loads = opcode.starts_with("tcgen05.ld");
      if (loads || opcode.starts_with("tcgen05.st"))
        step.issues = queues(loads ? target_.tmem->load : target_.tmem->store);
      step.is_copy = true;
      (loads ? step.loads : step.stores) = Outline::kScratchpad;
    }
  }

  void describe_access(Step& step, const Instruction& instruction, std::string_view family) {
    const std::string_view opcode = instruction.site.mnemonic;
    const std::uint8_t memory = contains(opcode, ".param") || contains(opcode, ".local")
                                    ? Outline::kNoMemory
                                : instruction.space == Space::global ? Outline::kGlobal
                                : contains(opcode, ".shared")        ? Outline::kScratchpad
                                                                     : Outline::kAnyMemory;
    if (is_one_of(family, {"ld", "ldu", "ldmatrix", "atom", "red"})) step.loads = memory;
    if (is_one_of(family, {"st", "stmatrix", "atom", "red"})) step.stores = memory;
    const bool fences = is_one_of(family, {"fence", "membar"}) && !instruction.has.cta &&
                        !contains(opcode, ".proxy") && !contains(opcode, ".mbarrier_init");
    if (fences || family == "griddepcontrol" ||
        (instruction.is_atomic && (step.stores & Outline::kGlobal) != 0)) {
      step.role = Outline::Role::signal;
      step.purpose = "a fence or a flag";
      outline_.barriers_publish = true;
    } else if (family == "call" || (instruction.is_atomic && step.stores != 0)) {
      step.role = Outline::Role::handover;
      step.purpose = family == "call" ? "a call" : "a flag";
    }
  }

  const Code& code_;
  const Target& target_;
  Outline outline_;
};

}  // namespace

std::shared_ptr<const Outline> outline_of(const Kernel& kernel) {
  return std::make_shared<const Outline>(PtxOutliner(kernel).make());
}

}  // namespace inflight::ptx
