#include "check/judge.h"

#include "check/kinds.h"

namespace inflight::check {

using Rule = Machine::Rule;

bool Judge::registers(const Access& load, const Op& user, unsigned number, bool overwrites,
                      const WaveOrder& wave) {
  const Knowledge& known = wave.clock()[load.done.component];
  const bool complete = known.epoch >= load.done.epoch;
  if (complete && !advice_.would_restrict(known, load.done, load.operation)) return true;

  if (const auto* transfer = std::get_if<Transfer>(&user.action); transfer && overwrites) {
    const Rule* rule =
        machine_.rule_for(std::nullopt, Rule::Scope::wave, load.operation, transfer->operation);
    if (rule != nullptr && rule->outcome == Rule::Outcome::ordered) return complete;
  }
  if (complete) {
    advice_.restrict(known, load.done, load.operation);
    return true;
  }
  findings_.add(overwrites ? kind::kWriteAfterWrite : kind::kReadAfterWrite, Severity::error,
                user.site->line, load.site->line, [&](Finding& finding) {
                  wording_.describe_register_race(finding, load, *user.site, number, overwrites,
                                                  wave);
                });
  return false;
}

const Rule* Judge::rule_for(const Access& earlier, const Touch& later,
                            const WaveOrder& wave) const {
  Rule::Scope scope = Rule::Scope::wave;
  if (earlier.wave != wave.index()) {
    const std::uint32_t waves = wording_.program().launch().waves;
    const Stamp issue{WaveOrder::steps_of(machine_, earlier.wave), earlier.step};
    if (earlier.wave / waves != wave.index() / waves || !wave.clock().covers(issue)) return nullptr;
    scope = Rule::Scope::barrier;
  }
  return machine_.rule_for(later.bytes.space, scope, earlier.operation, later.access.operation);
}

Judge::Ruling Judge::ruling(const Touch& earlier, const Touch& later, const WaveOrder& wave) const {
  const Access& first = earlier.access;
  const Access& second = later.access;
  const Rule* rule = rule_for(first, later, wave);
  if (rule != nullptr && rule->outcome == Rule::Outcome::ordered) return {};
  const bool tolerated = rule != nullptr && rule->outcome == Rule::Outcome::warning;
  if (earlier.bytes.unknown != 0 || later.bytes.unknown != 0) {
    return tolerated ? Ruling{} : Ruling{kind::kUnknownAddress, Severity::incomplete};
  }

  if (first.writes && second.writes) {
    const Sameness sameness = compare_contents(earlier, later);
    if (sameness == Sameness::same) return {};
    if (sameness == Sameness::unknown && first.site->line == second.site->line &&
        first.wave != second.wave && !second.is_copy && later.bytes.space != SpaceId::global) {
      return {kind::kReplicatedStore, Severity::warning};
    }
  }
  if (rule != nullptr) return {rule->name, tolerated ? Severity::warning : Severity::error};
  if (!first.writes) return {kind::kWriteAfterRead, Severity::error};
  return {second.writes ? kind::kWriteAfterWrite : kind::kReadAfterWrite, Severity::error};
}

void Judge::report(const Touch& earlier, const Touch& later, const WaveOrder& wave) {
  const Ruling verdict = ruling(earlier, later, wave);
  if (verdict.severity == Severity::ignored) return;
  findings_.add(verdict.kind, verdict.severity, later.access.site->line, earlier.access.site->line,
                [&](Finding& finding) {
                  if (verdict.kind == kind::kUnknownAddress) {
                    wording_.describe_unknown_address(finding, earlier, later);
                  } else {
                    wording_.describe_race(finding, earlier, later, wave);
                  }
                });
}

}  // namespace inflight::check
