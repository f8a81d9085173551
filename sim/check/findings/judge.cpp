#include "check/findings/judge.h"

#include "check/findings/kinds.h"

namespace inflight::check {

using Rule = Machine::Rule;

namespace {

std::string_view kind_of_race(bool earlier_writes, bool later_writes) {
  if (!earlier_writes) return kind::kWriteAfterRead;
  return later_writes ? kind::kWriteAfterWrite : kind::kReadAfterWrite;
}

Moment now_in(const WaveOrder& wave, const Site& site) {
  return {wave.index(), wave.now().epoch, site.line};
}

}  // namespace

Judge::Judge(const Machine& machine, const Wording& wording, Findings& findings, WaitAdvice& advice,
             Doubts& unsettled)
    : machine_(machine),
      wording_(wording),
      findings_(findings),
      advice_(advice),
      unsettled_(unsettled),
      upkeep_(machine, wording.program().launch()),
      needs_fence_after_(machine.operations.size()) {
  for (const Rule& rule : machine.rules) {
    if (machine.exit && (rule.later >> index_of(*machine.exit) & 1) != 0)
      due_at_exit_ |= rule.earlier;
    if (rule.scope != Rule::Scope::unfenced) continue;
    for (const OperationId later : machine.operations.ids()) {
      if ((rule.later >> index_of(later) & 1) != 0) needs_fence_after_[later] |= rule.earlier;
    }
  }
}

bool Judge::registers(const Access& load, const Op& user, unsigned number, bool overwrites,
                      const WaveOrder& wave) {
  const Knowledge& known = wave.clock()[load.done.component];
  const bool complete = known.epoch >= load.done.epoch;
  if (complete && !advice_.would_restrict(known, load)) return true;

  if (const auto* transfer = std::get_if<Transfer>(&user.action); transfer && overwrites) {
    const Rule* rule =
        machine_.rule_for(std::nullopt, Rule::Scope::wave, load.operation, transfer->operation);
    if (rule != nullptr && rule->outcome == Rule::Outcome::ordered) return complete;
  }
  const Ruling verdict =
      user.unknown_registers != 0
          ? Ruling{kind::kUnknownAddress, Severity::incomplete}
          : Ruling{overwrites ? kind_of_race(!load.borrows, true) : kind::kReadAfterWrite,
                   Severity::error};
  if (const auto need = need_of(load, wave); need && matters(verdict)) {
    advice_.restrict(*need,
                     {load.site->line, user.site->line, wording_.program().register_name(number)});
  }
  if (complete) return true;
  findings_.add(verdict.kind, verdict.severity, {load.moment(), now_in(wave, *user.site)},
                [&](Finding& finding) {
                  if (user.unknown_registers != 0)
                    return wording_.describe_unknown_register(finding, load, user, number);
                  wording_.describe_register_race(finding, load, *user.site, number, overwrites,
                                                  wave);
                });
  return false;
}

bool Judge::held_register(const Access& hold, const std::optional<Access>& whole,
                          const HeldUse& use, const WaveOrder& wave) {
  const bool is_free = wave.clock().covers(hold.done);
  const bool is_complete = whole && wave.clock().covers(whole->done);
  if (is_free && is_complete) return true;
  using Guard = Machine::Counter::Guard;
  const Guard guard = machine_.counters[machine_.queues[*hold.held_on].counter].guard;
  // For that, a whole trip to memory must beat the ALU. Shipping compilers take it that none does.
  const Ruling verdict =
      guard == Guard::results && use.overwrites
          ? Ruling{kind::kOvertakenAlu, Severity::warning}
          : Ruling{guard == Guard::replay ? kind::kReplay : kind::kInterlock, Severity::error};
  if (const auto need = need_of(is_complete ? *whole : hold, wave); need && matters(verdict))
    advice_.restrict(*need,
                     {hold.site->line, use.site.line,
                      use.number ? wording_.program().register_name(*use.number) : "an atomic"});
  if (is_free || is_complete) return true;
  findings_.add(
      verdict.kind, verdict.severity, {hold.moment(), now_in(wave, use.site)},
      [&](Finding& finding) { wording_.describe_held_register(finding, hold, use, wave); });
  return false;
}

void Judge::exit(const Touch& earlier, const Site& end, const WaveOrder& wave) {
  const Access& access = earlier.access;
  const Rule* rule =
      machine_.rule_for(earlier.bytes.space, Rule::Scope::wave, access.operation, *machine_.exit);
  if (rule == nullptr || rule->outcome == Rule::Outcome::ordered) return;
  const Ruling verdict = ruling_by(*rule);
  const bool complete = wave.clock().covers(access.done);
  // Advice must not bring on even the warning.
  if (const auto need = need_of(access, wave);
      need && findings_.severity_of(verdict.kind, verdict.severity) != Severity::ignored) {
    advice_.restrict(*need,
                     {access.site->line, end.line, wording_.place_shared_by(earlier, earlier)});
  }
  if (complete) return;
  findings_.add(
      verdict.kind, verdict.severity, {access.moment(), now_in(wave, end)},
      [&](Finding& finding) { wording_.describe_early_exit(finding, earlier, end, wave); });
}

Judge::Ruling Judge::ruling_by(const Rule& rule) {
  if (rule.outcome == Rule::Outcome::silent) return {rule.name, Severity::ignored};
  return {rule.name, rule.outcome == Rule::Outcome::warning ? Severity::warning : Severity::error};
}

std::optional<WaitAdvice::Need> Judge::need_of(const Access& earlier, const WaveOrder& wave) const {
  const Knowledge& known = wave.clock()[earlier.done.component];
  if (known.epoch < earlier.done.epoch) return shortfall(earlier, wave);
  if (!advice_.would_restrict(known, earlier)) return std::nullopt;
  return advice_.need_of(known, earlier);
}

const Rule* Judge::rule_for(const Touch& first, const Touch& later, const WaveOrder& wave) const {
  const Access& earlier = first.access;
  Rule::Scope scope = Rule::Scope::wave;
  if (earlier.wave != wave.index()) {
    const std::uint32_t waves = wording_.program().launch().waves;
    const Stamp issue{WaveOrder::steps_of(machine_, earlier.wave), earlier.step};
    if (earlier.wave / waves != wave.index() / waves || !wave.clock().covers(issue)) return nullptr;
    if (later.bytes.space == SpaceId::global && wording_.program().launch().splits_workgroups)
      return nullptr;
    scope = Rule::Scope::barrier;
  }
  const bool same_bytes = first.bytes.is_bounded() && later.bytes.is_bounded() &&
                          first.bytes.shape == later.bytes.shape &&
                          first.bytes.base == later.bytes.base;
  const auto rule_after = [&](OperationId operation) {
    const Rule* rule =
        machine_.rule_for(later.bytes.space, scope, operation, later.access.operation);
    return rule != nullptr && (same_bytes || rule->extent == Rule::Extent::any) ? rule : nullptr;
  };
  const Rule* rule = rule_after(earlier.operation);
  return rule == nullptr && earlier.followed_by ? rule_after(*earlier.followed_by) : rule;
}

Judge::Ruling Judge::ruling(const Touch& earlier, const Touch& later, const WaveOrder& wave) const {
  const Access& first = earlier.access;
  const Access& second = later.access;
  const Rule* rule = rule_for(earlier, later, wave);
  if (rule != nullptr && rule->outcome == Rule::Outcome::ordered) {
    return {.transitive = rule->transitive};
  }
  // Lagging lanes go on with the very access that their wave has issued.
  if (second.lags && first.site == second.site && first.wave == second.wave) return {};
  if (const auto atomics =
          first.atomic && second.atomic ? ruling_on_atomics(first, second, wave) : std::nullopt)
    return *atomics;
  if (earlier.bytes.unknown != 0 || later.bytes.unknown != 0) {
    const bool tolerated = rule != nullptr && !matters(ruling_by(*rule));
    return tolerated ? Ruling{} : Ruling{kind::kUnknownAddress, Severity::incomplete};
  }

  if (first.writes && second.writes) {
    const Sameness sameness = compare_contents(earlier, later);
    has_compared_sources_ |= sameness == Sameness::same && first.source != nullptr;
    if (sameness == Sameness::same && !may_be_stale(first)) return {};
    const bool is_replicated = first.site->line == second.site->line && first.wave != second.wave &&
                               !second.is_copy && later.bytes.space != SpaceId::global &&
                               !(first.contents.bytes && second.contents.bytes);
    if (is_replicated) return {kind::kReplicatedStore, Severity::error};
  }
  // A plain store to a word that is being polled is a signal of the narrowest scope.
  const auto [store, poll] = first.writes ? std::tie(first, second) : std::tie(second, first);
  if (poll.atomic && !poll.writes && earlier.bytes == later.bytes &&
      later.bytes.bytes() <= sizeof(std::int64_t) &&
      store.scope < wording_.program().launch().distance(first.wave, second.wave))
    return {kind::kFlagScope, Severity::error};
  if (rule != nullptr) return ruling_by(*rule);
  return {kind_of_race(first.writes, second.writes), Severity::error};
}

std::optional<Judge::Ruling> Judge::ruling_on_atomics(const Access& earlier, const Access& later,
                                                      const WaveOrder& wave) const {
  if (std::min(earlier.scope, later.scope) <
      wording_.program().launch().distance(earlier.wave, later.wave))
    return Ruling{kind::kFlagScope, Severity::error};
  // Data that bypasses the caches is still data, if a signal was sent behind it.
  const bool was_handed_over =
      earlier.writes && !later.writes &&
      wave.clock().covers({WaveOrder::steps_of(machine_, earlier.wave), earlier.step});
  return was_handed_over ? std::nullopt : std::optional(Ruling{});
}

/// Whether a further copy of the same global bytes could bring other values.
bool Judge::may_be_stale(const Access& copy) const {
  const auto until = stale_until_.find(copy.wave);
  return copy.source != nullptr && until != stale_until_.end() && copy.step <= until->second;
}

bool Judge::matters(const Ruling& ruling) const {
  return findings_.severity_of(ruling.kind, ruling.severity) >= Severity::incomplete;
}

Guard Judge::guard_of(const Touch& earlier, const Touch& later) const {
  return {earlier.access.site->line, later.access.site->line,
          wording_.place_shared_by(earlier, later)};
}

void Judge::restrict(const Knowledge& known, const Touch& earlier, const Touch& later,
                     const WaveOrder& wave) {
  if (!matters(ruling(earlier, later, wave))) return;
  advice_.restrict(advice_.need_of(known, earlier.access), guard_of(earlier, later));
}

std::optional<WaitAdvice::Need> Judge::shortfall(const Access& earlier,
                                                 const WaveOrder& wave) const {
  const std::optional<Gap> gap = wording_.gap_between(earlier, wave);
  const WaveOrder* issuer = wording_.find_wave(earlier.wave);
  if (!gap || issuer == nullptr) return std::nullopt;
  const QueueId queue = *earlier.queue(machine_);
  const auto wait = issuer->last_wait(queue, gap->after, gap->until);
  if (!wait || wait->issued < earlier.done.epoch) return std::nullopt;
  const Epoch younger = machine_.queues[queue].in_order ? wait->issued - earlier.done.epoch : 0;
  const WaitAdvice::Need need{wait->site->id, gap->counter, wait->count,
                              static_cast<std::uint32_t>(younger)};
  return advice_.would_restrict(need) ? std::optional(need) : std::nullopt;
}

void Judge::report(const Touch& earlier, const Touch& later, const WaveOrder& wave) {
  if (earlier.access.is_copy && !earlier.access.writes && earlier.bytes.space == SpaceId::global) {
    Epoch& until = stale_until_[earlier.access.wave];
    until = std::max(until, earlier.access.step);
  }
  const Ruling verdict = ruling(earlier, later, wave);
  if (verdict.transitive && !earlier.access.followed_by) {
    earlier.access.followed_by = later.access.operation;
  }
  if (verdict.kind.empty()) return;
  if (verdict.severity == Severity::error && verdict.kind != kind::kFlagScope &&
      report_drained(earlier, later, wave))
    return;
  if (const auto need = matters(verdict) ? shortfall(earlier.access, wave) : std::nullopt) {
    advice_.restrict(*need, guard_of(earlier, later));
  }
  if (verdict.kind == kind::kUnknownAddress) return report_doubt(earlier, later);
  if (could_be_equal(earlier, later))
    unsettled_.compared_lines.insert({earlier.access.site->line, later.access.site->line});
  if (verdict.kind != kind::kFlagScope) return report_race(verdict, earlier, later, wave);
  findings_.add(verdict.kind, verdict.severity, later.access.site->line, earlier.access.site->line,
                [&](Finding& finding) { wording_.describe_narrow_flag(finding, earlier, later); });
}

// With no barrier between two waves, the check may have run either one ahead. The code's order says
// which access the author meant to come first, and so whether they are raw or war.
bool Judge::comes_later_in_code(const Access& first, const Access& second,
                                const WaveOrder& wave) const {
  const std::uint32_t waves = wording_.program().launch().waves;
  const WaveOrder* const other = wording_.find_wave(first.wave);
  if (first.wave / waves != second.wave / waves || other == nullptr || first.lags || second.lags ||
      wording_.is_signalled(first))
    return false;
  // Each knows of the other up to their latest barrier.
  const Epoch first_since =
      first.step - wave.clock()[WaveOrder::steps_of(machine_, first.wave)].epoch;
  const Epoch second_since =
      second.step - other->clock()[WaveOrder::steps_of(machine_, second.wave)].epoch;
  return first_since > std::max(second_since, 0);
}

void Judge::report_race(const Ruling& verdict, const Touch& earlier, const Touch& later,
                        const WaveOrder& wave) {
  const Access& first = earlier.access;
  const Access& second = later.access;
  const bool is_reversed = verdict.kind == kind_of_race(first.writes, second.writes) &&
                           comes_later_in_code(first, second, wave);
  if (!is_reversed) {
    return findings_.add(
        verdict.kind, verdict.severity, {first.moment(), second.moment()},
        [&](Finding& finding) { wording_.describe_race(finding, earlier, later, wave); });
  }
  findings_.add(kind_of_race(second.writes, first.writes), verdict.severity,
                {second.moment(), first.moment()}, [&](Finding& finding) {
                  wording_.describe_unordered(finding, /*first=*/later, /*second=*/earlier);
                });
}

bool Judge::could_be_equal(const Touch& earlier, const Touch& later) {
  const auto is_plain_write = [](const Access& access) { return access.writes && !access.atomic; };
  return is_plain_write(earlier.access) && is_plain_write(later.access) &&
         (earlier.access.source == nullptr || later.access.source == nullptr) &&
         compare_contents(earlier, later) == Sameness::unknown;
}

void Judge::report_doubt(const Touch& earlier, const Touch& later) {
  ++doubts_;
  unsettled_.lacks_values |= later.bytes.space != SpaceId::global || earlier.bytes.is_upper_bound ||
                             later.bytes.is_upper_bound;
  findings_.add(kind::kUnknownAddress, Severity::incomplete, later.access.site->line,
                earlier.access.site->line, [&](Finding& finding) {
                  wording_.describe_unknown_address(finding, earlier, later);
                });
}

std::pair<const Rule*, const Access*> Judge::drain_of(const Access& earlier, SpaceId space,
                                                      const Access& later,
                                                      const WaveOrder& wave) const {
  const Rule* rule =
      machine_.rule_for(space, Rule::Scope::drained, earlier.operation, later.operation);
  return {rule, rule == nullptr ? nullptr : upkeep_.behind(earlier, rule->through, wave)};
}

void Judge::rely_on(const Access& operation, const Touch& earlier, const Touch& later,
                    const WaveOrder& wave) {
  if (const auto need = need_of(operation, wave)) advice_.restrict(*need, guard_of(earlier, later));
}

bool Judge::report_drained(const Touch& earlier, const Touch& later, const WaveOrder& wave) {
  const auto [rule, drain] = drain_of(earlier.access, later.bytes.space, later.access, wave);
  if (drain == nullptr) return false;
  rely_on(*drain, earlier, later, wave);
  if (rule->outcome == Rule::Outcome::ordered) return true;
  findings_.add(rule->name, ruling_by(*rule).severity,
                {earlier.access.moment(), later.access.moment()},
                [&, drain = drain](Finding& finding) {
                  wording_.describe_race(finding, earlier, later, wave);
                  finding.notes.push_back(wording_.drain_note(*drain));
                });
  return true;
}

void Judge::report_unfenced(const Touch& earlier, const Touch& later) {
  const Access& first = earlier.access;
  const bool is_located = earlier.bytes.unknown == 0 && later.bytes.unknown == 0;
  const Rule* rule = machine_.rule_for(later.bytes.space, Rule::Scope::unfenced, first.operation,
                                       later.access.operation);
  if (rule == nullptr || rule->outcome == Rule::Outcome::ordered) return;
  if (!is_located) {
    if (matters(ruling_by(*rule))) report_doubt(earlier, later);
    return;
  }
  // A compiler that leaves a fence out does so everywhere, and saying it once is enough.
  const bool tolerated = rule->outcome < Rule::Outcome::error;
  if (tolerated && !warned_of_.insert(rule).second) return;
  findings_.add(rule->name, ruling_by(*rule).severity, {first.moment(), later.access.moment()},
                [&](Finding& finding) {
                  wording_.describe_missing_fence(finding, earlier, later);
                  if (tolerated) findings_.leave_uncounted();
                });
}

}  // namespace inflight::check
