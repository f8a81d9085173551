#include "frontend/amdgpu/sync/outlines.h"

#include "frontend/amdgpu/decode/handlers.h"
#include "frontend/amdgpu/kernel.h"
#include "frontend/simt/outline.h"
#include "text/strings.h"

namespace inflight::amdgpu {
namespace {

class Outliner {
 public:
  Outliner(Kernel& kernel, const Listing::Function& function)
      : kernel_(kernel),
        target_(kernel.target()),
        listing_(kernel.code().listing()),
        function_(function),
        outline_(simt::blank_outline(target_.machine, kernel, fixes_block())),
        replays_on_a_miss_(!target_.machine.operations[target_.load].also_holds.empty()) {}

  Outline make() && {
    outline_.barriers_publish = !function_.is_kernel || kernel_.launch().splits_workgroups;
    outline_.steps.reserve(function_.end - function_.begin + 2);
    Step& entry = outline_.steps.emplace_back(Step{.line = function_.line, .successors = {1}});
    if (!function_.is_kernel) leave_in_flight(entry, ~Outline::Queues{0}, "a caller's transfers");
    for (std::uint32_t statement = function_.begin; statement < function_.end; ++statement)
      outline_.steps.push_back(step_for(kernel_.code().at(statement)));
    outline_.steps.push_back(
        {.line = outline_.steps.back().line, .role = Role::handover, .purpose = "other code"});
    if (is_in_expert_mode_) {
      // No interlock protects the sources of any memory instruction, and its completion frees them.
      for (Step& step : outline_.steps) {
        step.holds_sources |= (step.issues & simt::holds_of(target_.machine, target_.ds)) != 0 ||
                              (step.issues & simt::holds_of(target_.machine, target_.load)) != 0;
        step.frees_sources = false;
      }
    }
    return std::move(outline_);
  }

 private:
  using Step = Outline::Step;
  using Role = Outline::Role;
  using Verb = MemoryForm::Verb;

  bool fixes_block() const {
    const Metadata* const metadata = kernel_.function().metadata;
    return metadata != nullptr &&
           (metadata->required_block || metadata->max_block == target_.lanes);
  }

  Outline::Queues queues(std::optional<OperationId> operation) const {
    return simt::queues_of(target_.machine, operation);
  }
  void issue(Step& step, std::optional<OperationId> operation) const {
    step.counts = step.issues |= queues(operation) | simt::holds_of(target_.machine, operation);
  }
  static void leave_in_flight(Step& step, Outline::Queues in, std::string_view purpose) {
    step.issues |= in;
    step.must_complete = true;
    step.purpose = purpose;
  }
  static void set_role(Step& step, Role role, std::string_view purpose) {
    step.role = role;
    step.purpose = purpose;
  }

  /// Whatever lies outside the function is its last step.
  std::uint32_t step_at(std::uint32_t statement) const {
    return 1 + (statement < function_.begin ? function_.end : std::min(statement, function_.end)) -
           function_.begin;
  }

  Step step_for(const Instruction& instruction) {
    const Opcode& opcode = *instruction.opcode;
    Step step{.line = instruction.line(), .branches = opcode.flow == Flow::branch};
    if (opcode.flow == Flow::next || step.branches)
      step.successors.push_back(step_at(instruction.index + 1));
    if (opcode.flow == Flow::jump || step.branches)
      step.successors.push_back(step_at(instruction.target));
    step.reads.assign(instruction.reads.begin(), instruction.reads.end());
    step.writes.assign(instruction.writes.begin(), instruction.writes.end());
    step.waits.assign(instruction.waits.begin(), instruction.waits.end());
    for (const Wait& wait : step.waits)
      step.frees_sources |= wait.count == 0 && wait.counter == target_.replay_counter;
    if (const auto* compute = std::get_if<Compute>(&instruction.op.action))
      step.counts = step.issues = simt::holds_of(target_.machine, *compute);
    const std::string_view written = listing_.statements()[instruction.index].text;
    if (!step.waits.empty() || written.starts_with("v_")) return step;

    const std::string text = lower_case(written);
    if (opcode.role == simt::Role::copy) {
      describe_copy(step, opcode.memory.verb, text);
    } else if (opcode.run == run_ds || opcode.run == run_ds_pair || opcode.run == run_global ||
               opcode.run == run_flat || opcode.run == run_scratch) {
      describe_access(step, instruction);
    } else if (contains(text.substr(0, text.find_first_of(" \t")), "barrier")) {
      describe_barrier(step, text);
    } else {
      describe_control(step, opcode, text);
    }
    return step;
  }

  void describe_copy(Step& step, Verb verb, std::string_view text) const {
    const bool loads = verb == Verb::load;
    issue(step, text.starts_with("tensor") ? target_.tensor
                : loads                    ? target_.async_load
                                           : target_.async_store);
    step.is_copy = true;
    step.loads = loads ? Outline::kGlobal : Outline::kScratchpad;
    step.stores = loads ? Outline::kScratchpad : Outline::kGlobal;
  }

  void describe_access(Step& step, const Instruction& instruction) {
    using Family = MemoryForm::Family;
    const MemoryForm& form = instruction.opcode->memory;
    const bool returns = form.verb == Verb::load || instruction.modifiers.returns;
    std::uint8_t memory = Outline::kGlobal;
    if (form.family == Family::ds) {
      issue(step, target_.ds);
      memory = Outline::kScratchpad;
    } else if (form.family == Family::flat) {
      issue(step, returns ? target_.flat_load : target_.flat_store);
      issue(step, target_.flat_ds);
      memory = Outline::kAnyMemory;
      step.is_generic = true;
    } else {
      step.is_scalar = form.is_scalar();
      issue(step, step.is_scalar ? target_.scalar_load : returns ? target_.load : target_.store);
      if (form.family == Family::scratch) memory = Outline::kNoMemory;
    }
    if (form.verb != Verb::store) step.loads = memory;
    if (form.verb != Verb::load) step.stores = memory;
    // LLVM leaves out an s_wait_xcnt that a wait for a load implies.
    step.holds_sources = replays_on_a_miss_ && returns && form.family != Family::ds;

    if (instruction.modifiers.scope == MemoryScope::wave) return;
    leave_in_flight(step, 0, "an atomic or a flag");
    step.role = form.family == Family::ds ? Role::handover : Role::signal;
    outline_.barriers_publish |= (step.stores & Outline::kGlobal) != 0;
  }

  void describe_barrier(Step& step, std::string_view text) const {
    const std::string_view name = take_word(text);
    if (name.starts_with("ds_"))
      issue(step, contains(name, "async") ? target_.async_load : target_.ds);
    if (is_one_of(name, {"s_barrier_signal_isfirst", "s_barrier_leave", "s_get_barrier_state"}))
      issue(step, target_.message);
    if (name != "s_barrier" && !contains(name, "signal") && !contains(name, "arrive")) return;
    if (trim(text) == "-3" && kernel_.launch().cluster == 1)
      return set_role(step, Role::handover, "a cluster that was not replayed");
    // Where leaving LDS accesses in flight across a barrier is only tolerated, it is not advised.
    const Machine::Rule* const rule = target_.machine.rule_for(
        target_.lds, Machine::Rule::Scope::barrier, target_.ds, target_.ds);
    const bool is_doubtful = rule != nullptr && rule->outcome == Machine::Rule::Outcome::warning;
    set_role(step, Role::barrier, is_doubtful ? "the release of LDS at a barrier" : "");
  }

  void describe_control(Step& step, const Opcode& opcode, std::string_view text) {
    const std::string_view name = take_word(text);
    const auto maintain_cache = [&](Outline::Queues in) {
      leave_in_flight(step, in, "cache maintenance");
      step.role = Role::signal;
      outline_.barriers_publish = true;
    };
    if (contains(name, "_prefetch_b8")) {
      issue(step, target_.prefetch);
    } else if (is_one_of(name, {"global_inv", "global_wb", "global_wbinv"})) {
      issue(step, name == "global_inv" ? target_.load : target_.store);
      maintain_cache(0);
    } else if (is_one_of(name, {"buffer_inv", "buffer_wbl2"})) {
      maintain_cache(queues(target_.write_back));
    } else if (name.starts_with("s_dcache") || name == "s_icache_inv") {
      maintain_cache(queues(target_.message));
    } else if (name.starts_with("ds_")) {
      issue(step, target_.ds);
    } else if (name.starts_with("s_mem")) {
      issue(step, target_.message);
      set_role(step, Role::handover, "a reading of the clock");
    } else if (name.starts_with("s_sendmsg") && !contains(text, "dealloc")) {
      leave_in_flight(step, queues(target_.message), "a message");
      step.role = Role::handover;
    } else if (name.starts_with("s_setreg")) {
      is_in_expert_mode_ |= contains(text, "sched_mode") || contains(text, "hwreg(26");
    } else if (name.starts_with("s_swap") || name.starts_with("s_call")) {
      // The ABI has a callee drain the others.
      const Outline::Queues drained = queues(target_.load) | queues(target_.ds);
      leave_in_flight(step,
                      (queues(target_.store) | queues(target_.async_load) |
                       queues(target_.async_store) | queues(target_.tensor)) &
                          ~drained,
                      "a call");
      step.role = Role::handover;
    } else if (opcode.run == run_not_understood) {
      leave_in_flight(step, ~Outline::Queues{0}, "an instruction that is not understood");
      step.role = Role::handover;
    } else if (opcode.flow == Flow::leaves && !name.starts_with("s_endpgm")) {
      set_role(step, Role::handover, function_.is_kernel ? "other code" : "what a caller is owed");
    }
  }

  Kernel& kernel_;
  const Target& target_;
  const Listing& listing_;
  const Listing::Function& function_;
  Outline outline_;
  bool replays_on_a_miss_;
  bool is_in_expert_mode_ = false;
};

}  // namespace

std::vector<std::shared_ptr<const Outline>> Outlines::of(Kernel& kernel,
                                                         const simt::Coverage& coverage) {
  std::vector<std::shared_ptr<const Outline>> all;
  for (const Listing::Function& function : kernel.code().listing().functions()) {
    if (!coverage.has_any(function.begin, function.end)) continue;
    std::shared_ptr<const Outline>& outline = made_[function.begin];
    if (!outline) outline = std::make_shared<const Outline>(Outliner(kernel, function).make());
    all.push_back(outline);
  }
  return all;
}

}  // namespace inflight::amdgpu
