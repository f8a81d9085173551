// The part of the wording that says what the code lacks between two accesses.
#include <fmt/format.h>

#include "check/findings/wording.h"
#include "text/strings.h"

namespace inflight::check {

Note Wording::introduce(Finding& finding, const Access& earlier) const {
  finding.race.noun = noun_for(earlier);
  finding.race.mnemonic = earlier.site->mnemonic;
  if (earlier.held_on)
    finding.race.hold = machine_.counters[machine_.queues[*earlier.held_on].counter].hold;
  return {earlier.site->line,
          fmt::format("the {}, issued by {}", finding.race.noun, wave(earlier.wave))};
}

void Wording::explain(Finding& finding, const Access& earlier, const Site& later,
                      const WaveOrder& later_wave) const {
  auto [note, mend] = lack_between(earlier, later, later_wave);
  finding.notes = {introduce(finding, earlier), std::move(note)};
  finding.mend = std::move(mend);
  finding.gap = gap_between(earlier, later_wave);
  if (finding.mend.edit != Edit::count) return;
  const auto wait = find_wave_(earlier.wave)
                        ->last_wait(*earlier.queue(machine_), earlier.step, finding.gap->until);
  const Epoch younger = wait->issued - earlier.done.epoch;
  finding.notes.front().text += fmt::format(", is the {}youngest of its kind on counter {}",
                                            younger == 0 ? "" : ordinal(younger + 1) + " ",
                                            machine_.counters[finding.mend.counter].name);
}

Wording::Lack Wording::lack_between(const Access& earlier, const Site& later,
                                    const WaveOrder& later_wave) const {
  const Epoch known_step = later_wave.clock()[WaveOrder::steps_of(machine_, earlier.wave)].epoch;
  const VariableOrder* semaphore = find_semaphore_(earlier);
  if (semaphore != nullptr &&
      (known_step >= earlier.step ||
       semaphore->variable().owner == later_wave.index() / program_.launch().waves))
    return missing_take(earlier, *semaphore, later, later_wave);
  if (known_step < earlier.step) return missing_order(earlier.wave, later, later_wave.index());
  if (is_barrier(earlier.done.component))
    return {{0, "no wait for the barrier phase that it completes lies between the two"},
            {Edit::phase}};
  const std::optional<QueueId> queue = earlier.queue(machine_);
  if (!queue) return {{0, "no wait covers it"}, {}};
  const CounterId counter = machine_.queues[*queue].counter;
  if (machine_.counters[counter].barrier_only) {
    return {{0,
             "no wait covers it: its issuer must commit it to a barrier, and this wave must wait "
             "for that phase"},
            {Edit::phase}};
  }
  const WaveOrder* issuer = find_wave_(earlier.wave);
  if (issuer == nullptr)
    return {{0, "that wave signals without first waiting for it"}, {Edit::wait, 0, counter}};
  return missing_wait(earlier, *queue, *issuer, known_step, earlier.wave != later_wave.index());
}

Wording::Lack Wording::missing_order(WaveIndex earlier, const Site& later,
                                     WaveIndex later_wave) const {
  const std::uint32_t waves = program_.launch().waves;
  const bool are_together = earlier / waves == later_wave / waves;
  return {{0, fmt::format("no {} orders it before line {} in {}, so no wait count can mend this",
                          are_together ? "barrier" : "flag or semaphore", later.line,
                          wave(later_wave))},
          {are_together ? Edit::barrier : Edit::signal}};
}

Wording::Lack Wording::missing_take(const Access& earlier, const VariableOrder& semaphore,
                                    const Site& later, const WaveOrder& later_wave) const {
  const std::string name = variable(semaphore.variable());
  const VariableOrder::LastWait& wait = semaphore.last_wait();
  if (wait.transfers < earlier.done.epoch)
    return {{0, fmt::format("no wait on {} lies between the two", name)},
            {.edit = Edit::take, .semaphore = name}};
  if (wait.completed >= earlier.done.epoch) {
    return {{wait.site->line,
             fmt::format("this wait covers it, but nothing orders the wait before line {} in {}",
                         later.line, wave(later_wave.index()))},
            {Edit::signal}};
  }
  return {
      {wait.site->line,
       fmt::format("this wait needs {} of the {} that {} may hold by then, so it covers no copy; "
                   "wait for all of it, or give each copy its own semaphore",
                   wait.needed, wait.possible, name)},
      {.edit = Edit::semaphore, .line = wait.site->line, .semaphore = name}};
}

Wording::Lack Wording::missing_wait(const Access& earlier, QueueId queue, const WaveOrder& issuer,
                                    Epoch until, bool across_waves) const {
  const auto wait = issuer.last_wait(queue, earlier.step, until);
  const unsigned line = wait ? wait->site->line : 0;
  const Epoch issued = wait ? wait->issued : issuer.latest(queue).epoch;
  if (issued < earlier.done.epoch)
    return {{line, "it has not been committed to a group by then, so no wait covers it"},
            {Edit::commit, line}};

  const bool counts_younger = machine_.queues[queue].in_order && (wait || !across_waves);
  const Wait enough{machine_.queues[queue].counter,
                    static_cast<std::uint32_t>(counts_younger ? issued - earlier.done.epoch : 0)};
  if (wait) {
    return {{line, fmt::format("this wait leaves {} in flight; {} would cover it", wait->count,
                               program_.spell(enough))},
            {Edit::count, line, enough.counter, wait->count, enough.count}};
  }
  return {{0, fmt::format(
                  fmt::runtime(across_waves ? "that wave synchronises without first waiting for "
                                              "it; {} before its signal would cover it"
                                            : "no wait lies between the two; {} would cover it"),
                  program_.spell(enough))},
          {Edit::wait, 0, enough.counter, 0, enough.count}};
}

}  // namespace inflight::check
