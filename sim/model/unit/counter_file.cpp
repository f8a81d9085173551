#include "model/unit/counter_file.h"

#include "model/names.h"

namespace inflight::model {

namespace {

void keep_later(Outstanding::Entry& kept, const Outstanding::Entry& other) {
  if (other.done >= kept.done) kept = other;
}

}  // namespace

CounterFile::CounterFile(const sc_core::sc_module_name& name, Timebase& timebase,
                         const Machine& machine, std::uint32_t observed_slots)
    : ObservedModule(name, timebase), machine_(machine) {
  for (std::uint32_t slot = 0; slot < observed_slots; ++slot) {
    for (const auto& counter : machine.counters) add_port(object_name("wave", slot, counter.name));
  }
}

void CounterFile::reset(std::uint32_t slot) {
  if (slot >= waves_.size()) waves_.resize(slot + 1);
  WaveCounters& wave = waves_[slot] = {};
  for (const auto& counter : machine_.counters) wave.counters.emplace_back(counter.max);
  wave.groups.resize(machine_.counters.size());
}

[[gnu::always_inline]] inline void CounterFile::raise(std::uint32_t slot, CounterId counter,
                                                      std::uint32_t weight, Cycle now,
                                                      const Entry& done) {
  waves_[slot].counters[counter].add(now, done, weight);
  if (!is_observed()) return;
  change(port_of(slot, counter), now, static_cast<int>(weight));
  if (done.done != kNever) change(port_of(slot, counter), done.done, -static_cast<int>(weight));
}

void CounterFile::lower(std::uint32_t slot, CounterId counter, std::uint32_t weight,
                        const Entry& done) {
  waves_[slot].counters[counter].settle(done, weight);
  change(port_of(slot, counter), done.done, -static_cast<int>(weight));
}

std::uint64_t CounterFile::count(std::uint32_t slot, CounterId counter, std::uint32_t weight,
                                 const Entry& done) {
  if (!machine_.counters[counter].counts_groups) {
    raise(slot, counter, weight, done.issue.time, done);
    return 0;
  }
  Groups& groups = waves_[slot].groups[counter];
  Group& group = groups.unsettled.back();
  done.done == kNever ? void(++group.open) : keep_later(group.last, done);
  return groups.first + groups.unsettled.size() - 1;
}

void CounterFile::settle(std::uint32_t slot, CounterId counter, std::uint32_t weight,
                         std::uint64_t group, const Entry& done) {
  if (!machine_.counters[counter].counts_groups) return lower(slot, counter, weight, done);
  Groups& groups = waves_[slot].groups[counter];
  Group& its = groups.unsettled[group - groups.first];
  --its.open;
  keep_later(its.last, done);
  settle_groups(slot, counter);
}

void CounterFile::commit(std::uint32_t slot, CounterId counter, const Issue& issue) {
  std::vector<Group>& groups = waves_[slot].groups[counter].unsettled;
  Entry& last = groups.back().last;
  last.done = std::max(last.done, issue.time + machine_.counters[counter].latency);
  groups.emplace_back();
  raise(slot, counter, 1, issue.time, {kNever});
  settle_groups(slot, counter);
}

void CounterFile::settle_groups(std::uint32_t slot, CounterId counter) {
  Groups& groups = waves_[slot].groups[counter];
  auto group = groups.unsettled.begin();
  for (; group + 1 != groups.unsettled.end() && group->open == 0; ++group, ++groups.first) {
    lower(slot, counter, 1, group->last);
    if (group->last.done > group[1].last.done) group[1].last = group->last;
  }
  groups.unsettled.erase(groups.unsettled.begin(), group);
}

void CounterFile::hold(std::uint32_t slot, CounterId counter, Entry from) {
  if (!is_raised(slot, counter)) return;
  from.done += *machine_.counters[counter].hold;
  raise(slot, counter, 1, from.issue.time, from);
}

void CounterFile::set(std::uint32_t slot, const Interlock& interlock) {
  const std::uint64_t bit = std::uint64_t{1} << index_of(interlock.counter);
  waves_[slot].unlocked =
      interlock.is_on ? waves_[slot].unlocked & ~bit : waves_[slot].unlocked | bit;
}

std::vector<Fill> CounterFile::fills(std::uint32_t slot) const {
  std::vector<Fill> all;
  for (const Outstanding& counter : waves_[slot].counters) all.push_back(counter.fill());
  return all;
}

}  // namespace inflight::model
