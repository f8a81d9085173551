#include "check/shadow/register_shadow.h"

namespace inflight::check {

void RegisterShadow::expect(const Op& op, const Access& load) {
  if (op.writes.empty()) return;
  drop_unused_loads();
  const Load part{load.done, load.site, load.step, load.operation};
  const Ticket alone = add({{part}, 1});
  for (const RegisterRange range : op.writes) {
    if (!op.continues) {
      assign(range, alone);
      continue;
    }
    for (unsigned number = range.first; number < range.end(); ++number) {
      assign({static_cast<std::uint16_t>(number), 1},
             pending_[number] != 0 ? add({{loads_of(number).parts[0], part}, 2}) : alone);
    }
  }
  if (const auto* transfer = std::get_if<Transfer>(&op.action);
      transfer != nullptr && transfer->filled_registers != 0)
    lend(op, transfer->filled_registers, part);
}

void RegisterShadow::lend(const Op& op, std::uint16_t filled, Load load) {
  load.fills = false;
  const Ticket ticket = add({{load}, 1});
  for (const RegisterRange range : op.writes) {
    const std::uint16_t skipped = std::min<std::uint16_t>(filled, range.count);
    filled -= skipped;
    if (skipped < range.count)
      assign({static_cast<std::uint16_t>(range.first + skipped),
              static_cast<std::uint16_t>(range.count - skipped)},
             ticket);
  }
}

RegisterShadow::Ticket RegisterShadow::add(const Loads& loads) {
  loads_.push_back(loads);
  return static_cast<Ticket>(loads_.size());
}

void RegisterShadow::assign(RegisterRange range, Ticket ticket) {
  if (pending_count_ == 0 || range.first < lowest_pending_) lowest_pending_ = range.first;
  const std::span tickets(&pending_[range.first], range.count);
  const auto were_pending =
      pending_count_ == 0 ? 0 : range.count - std::ranges::count(tickets, Ticket{0});
  std::ranges::fill(tickets, ticket);
  pending_count_ += (ticket != 0 ? range.count : 0) - static_cast<unsigned>(were_pending);
}

void RegisterShadow::drop_unused_loads() {
  if (pending_count_ == 0) loads_.clear();
  if (loads_.size() <= 2 * registers_) return;
  const std::vector<Loads> old = std::exchange(loads_, {});
  for (unsigned number = 0; number < registers_; ++number) {
    if (pending_[number] != 0) pending_[number] = add(old[pending_[number] - 1]);
  }
}

void RegisterShadow::forget(RegisterRange range) {
  if (range.count > 0) assign(range, 0);
}

void RegisterShadow::rename(const Op& op, const WaveOrder& wave, Judge& judge) {
  if (pending_count_ == 0) return;
  const auto source = std::ranges::find_if(
      op.reads, [&](RegisterRange range) { return range.count > 0 && pending_[range.first] != 0; });
  for (const RegisterRange range : op.writes) {
    if (source == op.reads.end()) {
      use(range, true, op, wave, judge);
    } else {
      assign(range, pending_[source->first]);
    }
  }
}

void RegisterShadow::settle(unsigned first, unsigned end, bool overwrites, const Op& op,
                            const WaveOrder& wave, Judge& judge) {
  Epoch judged_step = -1;
  bool complete = false;
  for (unsigned number = first, next = first; number < end; number = next) {
    // Neighbouring registers mostly wait for one load.
    const Ticket ticket = pending_[number];
    while (next < end && pending_[next] == ticket) ++next;
    if (ticket == 0) continue;
    const Loads& loads = loads_of(number);
    const Epoch step = loads.parts[loads.count - 1].step;
    if (std::exchange(judged_step, step) != step)
      complete = is_complete(number, overwrites, op, wave, judge);
    if (!complete) continue;
    // Later uses know at least as much as this one, so they have nothing to add.
    std::fill_n(&pending_[number], next - number, 0);
    pending_count_ -= next - number;
  }
}

bool RegisterShadow::is_complete(unsigned number, bool overwrites, const Op& op,
                                 const WaveOrder& wave, Judge& judge) const {
  bool complete = true;
  for (const Load& load : std::span(loads_of(number).parts).first(loads_of(number).count)) {
    const Access access{.done = load.done,
                        .site = load.site,
                        .wave = wave.index(),
                        .step = load.step,
                        .operation = load.operation,
                        .borrows = !load.fills};
    complete &= judge.registers(access, op, number, overwrites, wave);
  }
  return complete;
}

}  // namespace inflight::check
