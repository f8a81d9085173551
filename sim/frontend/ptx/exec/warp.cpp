#include "frontend/ptx/exec/warp.h"
#include "frontend/ptx/terms/warp_terms.h"

namespace inflight::ptx {

Warp::Warp(simt::LaunchState& launch, Kernel& kernel, std::shared_ptr<WorkgroupState> workgroup,
           Registers start, LaneMask lanes, unsigned number)
    : Wave(launch, workgroup->index * kernel.launch().waves + number),
      registers(std::move(start)),
      paths(kernel.code().convergence(), lanes),
      kernel_(kernel),
      code_(kernel.code()),
      workgroup_(std::move(workgroup)),
      number_(number) {
  history.unfenced_registers.resize(kernel.launch().register_limit);
}

[[gnu::flatten]] std::span<const Op* const> Warp::next_few(std::span<const Op*> room) {
  return fill(*this, room);
}

void Warp::step() {
  fetch();
  execute();
  if (lane_order.is_uneven()) [[unlikely]]
    finish_uneven();
}

[[gnu::noinline]] void Warp::finish_uneven() { lane_order.finish(*this); }

std::optional<simt::Role> Warp::fetch() {
  if (paths.has_parted()) {
    paths.choose([&](std::uint32_t index) { return code_[index].gathers_lanes; });
  } else if (paths.has_ended()) {
    return std::nullopt;
  }
  instruction_ = &code_[paths.position()];
  usual_ = &instruction_->op;
  lanes_ = paths.lanes();
  doubt_ = 0;
  paths.advance();
  if (is_accompanied_) [[unlikely]] {
    begin_accompanied();
  } else if (instruction_->guard.is(Operand::Kind::reg)) {
    apply_guard();
  }
  return lanes_ == 0 ? simt::Role::quiet : instruction_->role;
}

void Warp::execute() {
  if (is_accompanied_) [[unlikely]]
    return lead_ ? lead_->execute() : static_cast<WarpTerms&>(*tracker_).execute(*instruction_);
  interpret();
}

void Warp::follow_terms() {
  tracker_ = std::make_shared<WarpTerms>(*this);
  is_accompanied_ = true;
}

[[gnu::noinline]] void Warp::begin_accompanied() {
  if (tracker_) return begin_with_terms();
  const Operand& guard = instruction_->guard;
  if (!guard.is(Operand::Kind::reg)) return;
  lead_->unify(std::array{RegisterRange{guard.word, guard.words}});
  apply_guard();
}

[[gnu::noinline]] void Warp::begin_with_terms() {
  if (const auto lanes = static_cast<WarpTerms&>(*tracker_).begin(*instruction_, lanes_)) {
    lanes_ = *lanes;
    note_ways();
  } else if (instruction_->guard.is(Operand::Kind::reg)) {
    apply_guard();
  }
}

void Warp::interpret() {
  if (lanes_ == 0) {
    usual_ = &instruction_->idle;
    return;
  }
  if (instruction_->uses_matrix_registers) note_matrix_registers();
  if (instruction_->is_wait) launch().coverage.reach_wait(site().id);
  instruction_->run(*this, *instruction_);
}

[[gnu::noinline]] void Warp::apply_guard() {
  const Scalar guard = registers.read_predicate(instruction_->guard, lanes_);
  const LaneMask unsure = inputs().has_placeholder(guard.inputs) ? lanes_ : lanes_ & ~guard.known;
  lanes_ &= guard.bits & ~unsure;
  if (unsure != 0) lanes_ |= guess_guard(unsure, guard.inputs);
  note_ways();
}

void Warp::note_ways() {
  if (instruction_->flow == Flow::next || is_rehearsal_) return;
  if (lanes_ != 0) launch().coverage.reach_branch(site().id, true);
  if (lanes_ != paths.lanes()) launch().coverage.reach_branch(site().id, false);
}

LaneMask Warp::guess_guard(LaneMask unsure, InputSet inputs) {
  const Instruction& instruction = *instruction_;
  if (instruction.is_pure) {
    registers.forget(instruction[0], unsure, inputs);
    return 0;
  }
  if (instruction.space == Space::global && instruction.role != simt::Role::copy) {
    doubt_ = inputs;
    return unsure;
  }

  return unsure &
         (instruction.flow == Flow::next ? ~guess_lanes_off(inputs) : guess_branch(inputs));
}

[[gnu::noinline]] void Warp::note_matrix_registers() {
  // A move is no use of a value: the assembler removes it.
  if (std::holds_alternative<Alias>(instruction_->op.action)) return;
  for (const Operand& operand : instruction_->operands) {
    for_each_register(operand,
                      [&](const Operand& reg) { history.unfenced_registers[reg.word] = true; });
  }
}

std::unique_ptr<simt::Wave> Warp::rehearsal() const {
  auto copy = std::make_unique<Warp>(*this);
  copy->is_rehearsal_ = true;
  copy->tracker_.reset();
  copy->lead_.reset();
  copy->is_accompanied_ = false;
  copy->paths.waiting().clear();
  return copy;
}

simt::LaneAccess Warp::access() const { return flag_access(*this); }
void Warp::receive(LaneMask lanes, const Scalar& value) {
  if (!instruction_->writes_first_operand) return;
  value.is_known() && (*instruction_)[0].parts.empty()
      ? registers.fill((*instruction_)[0], lanes, value)
      : registers.forget((*instruction_)[0], lanes,
                         value.is_known() ? simt::Inputs::kData : value.inputs);
}
std::optional<Warp::FlagUpdate> Warp::flag_update(unsigned lane) const {
  return flag_update_by(*this, lane);
}

void Warp::list_operands(unsigned lane, std::vector<std::int64_t>& values) const {
  for (const Operand& operand : instruction_->operands) {
    if (const auto value = certain(registers.read_lane(operand, lane)))
      values.push_back(static_cast<std::int32_t>(*value));
  }
}

void Warp::remark(Remark::Level level, std::string_view kind, std::string_view message) const {
  level == Remark::Level::error ? launch().log.add(level, kind, site().line, message)
                                : launch().log.add_once(level, kind, site().line, message);
}

}  // namespace inflight::ptx
