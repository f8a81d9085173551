#include "check/findings/wording.h"

#include <fmt/core.h>

#include "text/strings.h"

namespace inflight::check {
std::string Wording::noun_for(const Access& access) const {
  if (access.held_on) return "instruction";
  if (const std::string& noun = machine_.operations[access.operation].noun; !noun.empty()) {
    return noun;
  }
  if (access.is_copy) return "copy";
  if (access.atomic) return "atomic access";
  return access.writes ? "store" : "load";
}

std::string Wording::wave(WaveIndex index) const {
  const Launch& launch = program_.launch();
  const WorkgroupIndex workgroup = index / launch.waves;
  std::string name = program_.wave_name(workgroup % launch.workgroups, index % launch.waves);
  if (launch.devices > 1) name += fmt::format(" on device {}", workgroup / launch.workgroups);
  return name;
}

std::string Wording::variable(const SyncVariable& variable) const {
  if (variable.kind == SyncVariable::Kind::semaphore)
    return program_.semaphore_name(variable.index);
  if (variable.kind == SyncVariable::Kind::rendezvous)
    return fmt::format("the {} sync", ordinal(variable.index + 1));
  const std::uint64_t region = region_of(variable.index);
  return fmt::format("the flag at {}+{:#x}", program_.buffer_name(region),
                     variable.index - region_base(region));
}

std::string Wording::place(SpaceId space, ByteRange bytes) const {
  if (const std::uint64_t lanes = machine_.spaces[space].lanes) {
    const std::uint64_t first = bytes.begin / 4;
    const std::uint64_t last = (bytes.end - 1) / 4;
    return fmt::format("{} lanes {}..{}, columns {}..{}", machine_.spaces[space].name,
                       first % lanes, last % lanes, first / lanes, last / lanes);
  }
  if (const auto named =
          space == SpaceId::global ? std::nullopt : program_.buffer_holding(space, bytes)) {
    return fmt::format("{} {} {:#x}..{:#x}", machine_.spaces[space].name, named->buffer,
                       named->bytes.begin, named->bytes.end - 1);
  }
  const std::uint64_t region = region_of(bytes.begin);
  const Address base = region_base(region);
  return fmt::format(
      "{} {:#x}..{:#x}",
      space == SpaceId::global ? program_.buffer_name(region) : machine_.spaces[space].name,
      bytes.begin - base, bytes.end - 1 - base);
}

std::string Wording::place_shared_by(const Touch& earlier, const Touch& later) const {
  if (earlier.bytes.unknown != 0 || later.bytes.unknown != 0) {
    return machine_.spaces[later.bytes.space].name + " at an unknown address";
  }
  // In a grid, the first and last byte are the corners of a rectangle.
  const bool is_grid = machine_.spaces[later.bytes.space].lanes != 0;
  const auto runs = shared_bytes(earlier.bytes, later.bytes, is_grid ? SIZE_MAX : 1);
  return place(later.bytes.space, {runs.front().begin, runs.back().end});
}

void Wording::describe_missing_fence(Finding& finding, const Touch& earlier,
                                     const Touch& later) const {
  finding.message =
      fmt::format("{} {} {} with no fence since the {} {} it", later.access.site->mnemonic,
                  later.access.writes ? "writes" : "reads", place_shared_by(earlier, later),
                  noun_for(earlier.access), earlier.access.writes ? "to" : "from");
  finding.notes = {introduce(finding, earlier.access)};
  finding.notes.front().text += fmt::format("; {} must lie between the two", program_.fence_name());
  finding.mend.edit = Edit::fence;
}

std::string Wording::article_and_way(const Access& access) const {
  const std::string noun = noun_for(access);
  return fmt::format("{} {} {}", noun.starts_with('a') ? "an" : "a", noun,
                     access.writes ? "to" : "from");
}

void Wording::state_race(Finding& finding, const Touch& earlier, const Touch& later) const {
  finding.message =
      fmt::format("{} {} {} while {} it may be in flight", later.access.site->mnemonic,
                  later.access.writes ? "writes" : "reads", place_shared_by(earlier, later),
                  article_and_way(earlier.access));
  finding.spans_workgroups =
      earlier.access.wave / program_.launch().waves != later.access.wave / program_.launch().waves;
  finding.race.later_lands = later.access.writes && later.access.source != nullptr;
}

void Wording::describe_unordered(Finding& finding, const Touch& first, const Touch& second) const {
  state_race(finding, first, second);
  const auto [note, mend] =
      missing_order(first.access.wave, *second.access.site, second.access.wave);
  finding.notes = {introduce(finding, first.access), note};
  finding.mend = mend;
}

void Wording::describe_race(Finding& finding, const Touch& earlier, const Touch& later,
                            const WaveOrder& later_wave) const {
  state_race(finding, earlier, later);
  explain(finding, earlier.access, *later.access.site, later_wave);
  if (!earlier.access.lags && !later.access.lags) return;
  const Access& lagging = later.access.lags ? later.access : earlier.access;
  finding.notes.back() = {
      0, fmt::format("line {} runs in lanes of {} that take no part in its wait or its signal; all "
                     "lanes must do that, or else synchronise with those that do",
                     lagging.site->line, wave(lagging.wave))};
  finding.gap.reset();
  finding.mend = {};
}

void Wording::describe_narrow_flag(Finding& finding, const Touch& earlier,
                                   const Touch& later) const {
  const bool blames_later = later.access.scope <= earlier.access.scope;
  const Access& narrow = blames_later ? later.access : earlier.access;
  const Access& other = blames_later ? earlier.access : later.access;
  const MemoryScope needed = program_.launch().distance(narrow.wave, other.wave);
  finding.line = narrow.site->line;
  finding.spans_workgroups = needed > MemoryScope::workgroup;
  finding.message = fmt::format(
      "{} {} the flag at {} with too narrow a scope, so {} may never see the other; it needs {}",
      narrow.site->mnemonic, narrow.writes ? "writes" : "reads", place_shared_by(earlier, later),
      wave(narrow.writes ? other.wave : narrow.wave), program_.spell_scope(needed));
  finding.notes = {{other.site->line, fmt::format("the other access, by {}", wave(other.wave))}};
}

void Wording::describe_held_register(Finding& finding, const Access& hold, const HeldUse& use,
                                     const WaveOrder& wave) const {
  const bool replays = machine_.counters[machine_.queues[*hold.held_on].counter].guard ==
                       Machine::Counter::Guard::replay;
  finding.message = !use.number
                        ? fmt::format("{} would run twice if {} were issued again after a miss",
                                      use.site.mnemonic, hold.site->mnemonic)
                        : fmt::format("{} {} {} while {} may {}", use.site.mnemonic,
                                      use.overwrites ? "writes" : "reads",
                                      program_.register_name(*use.number), hold.site->mnemonic,
                                      replays          ? "be issued again after a miss, and read it"
                                      : use.was_result ? "have yet to write it"
                                                       : "have yet to read it");
  explain(finding, hold, use.site, wave);
}

void Wording::describe_early_exit(Finding& finding, const Touch& earlier, const Site& end,
                                  const WaveOrder& wave) const {
  finding.message = fmt::format("{} ends the wave while {} {} may be in flight", end.mnemonic,
                                article_and_way(earlier.access), place_shared_by(earlier, earlier));
  explain(finding, earlier.access, end, wave);
}

void Wording::describe_late_visit(Finding& finding, const Touch& visit, const Site& end) const {
  finding.message =
      fmt::format("{} in {} reaches {} of workgroup {}, which may have ended by then",
                  visit.access.site->mnemonic, wave(visit.access.wave),
                  place_shared_by(visit, visit), *visit.bytes.peer % program_.launch().workgroups);
  finding.notes = {{end.line, "none of its waves waits for that access before it ends here"}};
}

Note Wording::drain_note(const Access& drain) const {
  return {drain.site->line, fmt::format("the code relies on this {}, by {}, to drain it",
                                        noun_for(drain), wave(drain.wave))};
}

void Wording::describe_unknown_address(Finding& finding, const Touch& earlier,
                                       const Touch& later) const {
  const Touch& vague = later.bytes.unknown != 0 ? later : earlier;
  const Touch& other = later.bytes.unknown != 0 ? earlier : later;
  finding.line = vague.access.site->line;
  const std::string doubt =
      vague.bytes.is_upper_bound
          ? fmt::format("how much {} touches", vague.access.site->mnemonic)
          : fmt::format("the {} address of {}", machine_.spaces[vague.bytes.space].name,
                        vague.access.site->mnemonic);
  finding.message =
      fmt::format("{}: {} is not known, and it could conflict with another access",
                  program_.remedy(earlier.bytes.unknown | later.bytes.unknown), doubt);
  finding.notes.push_back(
      {other.access.site->line, fmt::format("the other access, by {}", wave(other.access.wave))});
}

void Wording::describe_unknown_register(Finding& finding, const Access& load, const Op& user,
                                        unsigned number) const {
  finding.message = fmt::format(
      "{}: the register index of {} is not known, and it could pick {} while a {} to it is in "
      "flight",
      program_.remedy(user.unknown_registers), user.site->mnemonic, program_.register_name(number),
      noun_for(load));
  finding.notes = {{load.site->line, "the " + noun_for(load)}};
}

void Wording::describe_register_race(Finding& finding, const Access& load, const Site& user,
                                     unsigned number, bool overwrites,
                                     const WaveOrder& wave) const {
  finding.message = fmt::format("{} {} {} while a {} {} it may be in flight", user.mnemonic,
                                overwrites ? "writes" : "reads", program_.register_name(number),
                                noun_for(load), load.borrows ? "from" : "to");
  explain(finding, load, user, wave);
}

std::optional<Gap> Wording::gap_between(const Access& earlier, const WaveOrder& later_wave) const {
  const Epoch known_step = later_wave.clock()[WaveOrder::steps_of(machine_, earlier.wave)].epoch;
  const std::optional<QueueId> queue = earlier.queue(machine_);
  if (known_step < earlier.step || is_barrier(earlier.done.component) || !queue) return {};
  const CounterId counter = machine_.queues[*queue].counter;
  if (machine_.counters[counter].barrier_only) return {};
  return Gap{earlier.wave, counter, earlier.step, known_step, earlier.wave != later_wave.index()};
}

}  // namespace inflight::check
