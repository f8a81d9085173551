#include "frontend/amdgpu/wave.h"

#include "frontend/amdgpu/memory/lane_data.h"
#include "frontend/amdgpu/terms/wave_terms.h"

namespace inflight::amdgpu {

Wave::Wave(simt::LaunchState& launch, WaveIndex index, Kernel& kernel,
           std::shared_ptr<WorkgroupState> workgroup, Registers start)
    : simt::Wave(launch, index),
      registers(std::move(start)),
      kernel_(kernel),
      code_(kernel.code()),
      code_size_(static_cast<std::uint32_t>(code_.listing().statements().size())),
      workgroup_(std::move(workgroup)),
      present_lanes_(registers.exec()) {}

[[gnu::flatten]] std::span<const Op* const> Wave::next_few(std::span<const Op*> room) {
  return fill(*this, room);
}

void Wave::step() {
  if (fetch()) [[likely]]
    return execute();
  usual_ = &code_.at(code_size_ - 1).op;
  throw GiveUp{"the wave runs past the end of its function"};
}

std::optional<simt::Role> Wave::fetch() {
  if (registers.pc >= code_size_) return std::nullopt;
  instruction_ = &code_.at(registers.pc++, registers.banks);
  usual_ = &instruction_->op;
  return instruction_->role();
}

void Wave::execute() { is_accompanied_ ? execute_accompanied() : interpret(); }

void Wave::interpret() {
  const Instruction& instruction = *instruction_;
  instruction.run(*this, instruction);
  if (instruction.writes_exec) settle_exec();
}

[[gnu::noinline]] void Wave::execute_accompanied() {
  if (lead_) return lead_->execute();
  terms()->execute(*instruction_);
  if (instruction_->writes_exec) settle_exec();
}

void Wave::follow_terms(InstructionForms& forms) {
  tracker_ = std::make_shared<WaveTerms>(*this, forms);
  is_accompanied_ = true;
}

WaveTerms* Wave::terms() const { return static_cast<WaveTerms*>(tracker_.get()); }

std::unique_ptr<simt::Wave> Wave::rehearsal() const {
  auto copy = std::make_unique<Wave>(launch(), index(), kernel_, workgroup_, registers);
  copy->is_rehearsal_ = true;
  copy->instruction_ = instruction_;
  copy->usual_ = usual_;
  return copy;
}

[[gnu::noinline]] void Wave::settle_exec() {
  const Scalar exec = registers.read(registers.exec_operand());
  if (tracker_)
    return registers.write(registers.exec_operand(),
                           Scalar::of(terms()->settle_exec(exec, present_lanes_)));
  const LaneMask unsure =
      (inputs().has_placeholder(exec.inputs) ? ~LaneMask{0} : ~exec.known) & present_lanes_;
  LaneMask lanes = exec.bits & ~unsure;
  InputSet guessed = lanes == present_lanes_ ? 0 : exec.inputs & simt::Inputs::kGuessed;
  const LaneMask guessed_on = unsure == 0 ? 0 : unsure & ~guess_lanes_off(exec.inputs);
  lanes |= guessed_on;
  exec_is_fresh_guess_ = guessed_on != 0 && !is_chosen();
  if (exec_is_fresh_guess_) {
    guessed = simt::Inputs::kGuessed;
    guess_inputs_ = exec.inputs;
  }
  registers.write(registers.exec_operand(), Scalar::of(lanes, guessed));
}

simt::LaneAccess Wave::access() const { return access_of(*this, *instruction_); }

void Wave::receive(LaneMask lanes, const Scalar& value) {
  load_value(*this, *instruction_, lanes, value);
}

std::optional<Wave::FlagUpdate> Wave::flag_update(unsigned lane) const {
  const MemoryForm& form = instruction_->opcode->memory;
  if (form.verb == MemoryForm::Verb::atomic && !form.update) return std::nullopt;
  const Operand& data = instruction_->in[kData];
  const Signal::Update update = form.update.value_or(Signal::Update::set);
  const auto value = lane_value(*this, data, 0, form.size, lane);
  const auto expected = update == Signal::Update::swap_if_equal
                            ? lane_value(*this, data, form.size / 4, form.size, lane)
                            : value;
  if (!value || !expected) return std::nullopt;
  FlagUpdate made{{.update = update,
                   .value = form.subtracts ? -*value : *value,
                   .expected = *expected,
                   .fetches = instruction_->out[0].is_present()}};
  if (form.wraps) form.subtracts ? made.count_down_from(*value) : made.count_up_to(*value);
  return made;
}

void Wave::list_operands(unsigned lane, std::vector<std::int64_t>& values) const {
  for (const Operand& operand : instruction_->in) {
    const auto value = lane_value(*this, operand, 0, 4, lane);
    if (value && operand.is_present()) values.push_back(*value);
  }
}

void Wave::emit_lds_access(const Footprint& bytes, bool is_load) {
  const auto transfer = [&] {
    Transfer access{.operation = target().ds};
    (is_load ? access.source : access.destination) = bytes;
    return access;
  };
  if (const Op* const interned = kernel_.lds_accesses().find(*usual_, bytes, transfer)) {
    usual_ = interned;
  } else {
    emit(transfer());
  }
}

Op& Wave::emit_with_registers(std::span<const RegisterRange> reads,
                              std::span<const RegisterRange> writes) {
  computed_registers_.assign(reads.begin(), reads.end());
  computed_registers_.insert(computed_registers_.end(), writes.begin(), writes.end());
  Op& op = emit(usual_->action);
  op.reads = std::span(computed_registers_).first(reads.size());
  op.writes = std::span(computed_registers_).last(writes.size());
  return op;
}

}  // namespace inflight::amdgpu
