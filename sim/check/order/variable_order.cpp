#include "check/order/variable_order.h"

namespace inflight::check {
namespace {

constexpr unsigned kOwnerShift = 32;
constexpr Epoch kLastEpoch = std::numeric_limits<Epoch>::max();

Component component_of(const SyncVariable& semaphore) {
  return kFirstSemaphore | Component{semaphore.owner} << kOwnerShift | semaphore.index;
}

std::uint64_t bytes_of(const SignalRecord& signal) {
  constexpr std::uint64_t kClockOverhead = 320;
  return sizeof(SignalLog::Entry) + kClockOverhead + signal.proves.entries().size_bytes();
}

/// For each component of which some signal could teach `waiter` more, the signals that know of it.
std::map<Component, std::vector<const SignalRecord*>> bearers_of_news(
    std::span<const SignalRecord* const> signals, const Clock& waiter) {
  std::map<Component, std::vector<const SignalRecord*>> bearers;
  for (const SignalRecord* signal : signals) {
    for (const auto& [component, knowledge] : signal->proves.entries()) {
      Knowledge taught = waiter[component];
      taught.join(knowledge);
      if (taught != waiter[component]) bearers.try_emplace(component);
    }
  }
  for (const SignalRecord* signal : signals) {
    for (const auto& [component, knowledge] : signal->proves.entries()) {
      const auto found = bearers.find(component);
      if (found != bearers.end() && knowledge.epoch > 0) found->second.push_back(signal);
    }
  }
  return bearers;
}

}  // namespace

std::optional<state::VariableKey> VariableOrder::semaphore_behind(Component component) {
  if (component < kFirstSemaphore) return std::nullopt;
  return state::VariableKey{SyncVariable::Kind::semaphore,
                            (component - kFirstSemaphore) >> kOwnerShift,
                            static_cast<std::uint32_t>(component)};
}

void VariableOrder::Reach::add(const SignalRecord& signal) {
  if (signal.sets) {
    starts.push_back(signal.value);
  } else {
    (signal.value < 0 ? fall : rise) += signal.value;
  }
}

bool VariableOrder::Reach::meets(const AwaitValue& await) const {
  return std::ranges::any_of(
      starts, [&](std::int64_t start) { return await.passes(start + fall, start + rise); });
}

VariableOrder::VariableOrder(const SyncVariable& variable,
                             const std::vector<SignalRecord>* foreseen, bool transfers_in_order)
    : variable_(variable),
      value_(variable.initial),
      base_(variable.initial),
      last_transfer_{component_of(variable), 0},
      is_in_order_(transfers_in_order && variable.initial == 0) {
  if (foreseen == nullptr) return;
  for (const SignalRecord& signal : *foreseen) {
    senders_[signal.issue.component].foreseen.add(signal, 0);
    only_sender_ = signal.issue.component;
  }
  is_in_order_ &= senders_.size() <= 1;
}

void VariableOrder::signal(const Signal& signal, WaveOrder& wave, const Site& site) {
  // Every waiter needs every signal, so one clock can stand for them all.
  if (variable_.kind == SyncVariable::Kind::rendezvous) {
    base_ = value_ += signal.value;
    unjoined_.push_back(wave.clock().near());
    if (!wave.clock().far().is_copy_of(last_far_part_))
      unjoined_.push_back(last_far_part_ = wave.clock().far());
    return;
  }
  is_in_order_ = false;
  const bool adds = signal.update == Signal::Update::add;
  has_only_risen_ &= adds && signal.value >= 0;
  const std::int64_t old = std::exchange(value_, state::updated(value_, signal));
  SignalRecord change{wave.now(), &site, !adds, adds ? signal.value : value_,
                      signal.releases ? wave.clock().sparse() : SparseClock()};
  if (!adds && !signal.releases) change.replaces = wave.heard();
  // The result of any other update depends on all that came before it.
  if (!adds && signal.update != Signal::Update::set)
    change.proves = change.proves.joined(all_proofs());
  if (signal.fetches) peek(wave, signal.acquires);
  // A failed attempt at a lock must not pile up records.
  if (value_ != old || !signal.fetches) record(std::move(change));
}

Stamp VariableOrder::signal_by_transfer(std::uint64_t bytes, const WaveOrder& wave,
                                        const Site& site) {
  const auto amount = static_cast<std::int64_t>(bytes);
  value_ += amount;
  is_in_order_ &=
      std::exchange(only_sender_, wave.now().component).value_or(wave.now().component) ==
      wave.now().component;
  if (is_in_order_) untaken_.push_back(amount);
  record({wave.now(), &site, false, amount, wave.clock().sparse()});
  ++last_transfer_.epoch;
  return last_transfer_;
}

void VariableOrder::record(SignalRecord signal) {
  const bool late = std::ranges::any_of(last_wait_of_, [&](const auto& wait) {
    return !signal.proves.covers({wait.first, wait.second});
  });
  if (late) late_.push_back(signal);
  new_bytes_ += bytes_of(signal);
  last_signal_ = signal.site;
  constexpr std::size_t kMostUnjoined = 1024;
  unjoined_.push_back(signal.proves);
  if (unjoined_.size() > kMostUnjoined + all_proofs_.entries().size()) all_proofs();
  Sender& sender = senders_[signal.issue.component];
  sender.foreseen.forget_until(signal.issue.epoch);
  sender.sent.add(std::move(signal), signal_count_++);
}

std::optional<std::int64_t> VariableOrder::await(const AwaitValue& await, WaveOrder& wave,
                                                 const Site& site) {
  const bool passes_now = await.passes(value_, value_);
  if (!passes_now && (await.takes || ceiling() < await.threshold())) return std::nullopt;
  Candidates candidates = candidates_for(wave, await);
  const Reach& reach = candidates.so_far;
  // The variable may have passed through the range before this wave's turn came.
  if (!passes_now && !reach.meets(await)) return std::nullopt;

  const bool needs_all = !candidates.has_foreseen && !candidates.has_surplus &&
                         value_ == await.goal() && reach.fall == 0 && reach.starts.size() == 1;
  last_wait_ = {&site, last_transfer_.epoch,
                needs_all ? last_transfer_.epoch : last_wait_.completed, await.goal(),
                value_ + candidates.foreseen_sum};
  wave.hear(needs_all ? all_proofs() : proof_of(candidates, await, wave.clock()), await.acquires);
  if (needs_all && await.acquires && last_transfer_.epoch > 0)
    wave.clock().see_complete(last_transfer_, wave.now());
  last_wait_of_[wave.now().component] = wave.now().epoch;

  const std::int64_t observed = passes_now ? value_ : await.goal();
  if (!await.takes) return last_seen_by_[wave.now().component] = observed;
  value_ -= await.least;
  base_ -= await.least;
  if (is_in_order_) complete_in_order(await.least, wave);
  forget_known(wave, needs_all);
  return observed;
}

void VariableOrder::complete_in_order(std::int64_t taken, WaveOrder& wave) {
  for (; !untaken_.empty() && untaken_.front() <= taken; untaken_.pop_front())
    taken -= untaken_.front();
  if (!untaken_.empty()) untaken_.front() -= taken;
  last_wait_.completed = last_transfer_.epoch - static_cast<Epoch>(untaken_.size());
  wave.clock().see_complete({last_transfer_.component, last_wait_.completed}, wave.now());
}

/// Only one wave takes, so signals that it knows of can teach nothing more.
void VariableOrder::forget_known(const WaveOrder& taker, bool knows_all) {
  const auto has_stores = [](const auto& entry) { return entry.second.sent.has_stores(); };
  if (!knows_all && std::ranges::any_of(senders_, has_stores)) return;
  for (auto& [component, sender] : senders_) {
    const Epoch known = knows_all ? kLastEpoch : taker.clock()[component].epoch;
    base_ += sender.sent.added(sender.sent.begin(), sender.sent.first_after(known));
    sender.sent.forget_until(known);
  }
  std::erase_if(senders_, [](const auto& entry) {
    return entry.second.sent.empty() && entry.second.foreseen.empty();
  });
  if (!knows_all) return;
  base_ = value_;
  // A ring has a semaphore for each device and step, and each would keep a clock.
  all_proofs_ = {};
}

const SignalLog::Entry* VariableOrder::last_store_known_to(const Clock& clock) const {
  const SignalLog::Entry* last = nullptr;
  for (const auto& [component, sender] : senders_) {
    if (!sender.sent.has_stores()) continue;
    const SignalLog::Entry* store = sender.sent.last_store(clock[component].epoch);
    if (store != nullptr && (last == nullptr || store->number > last->number)) last = store;
  }
  return last;
}

VariableOrder::Candidates VariableOrder::candidates_for(const WaveOrder& wave,
                                                        const AwaitValue& await) const {
  // A store that the wave knows of has wiped out the signals ordered before it.
  const SignalRecord* const reset = last_store_known_to(wave.clock());
  const auto wiped_and_known = [&](Component sender) {
    const Epoch wiped =
        reset != nullptr ? std::max(reset->proves[sender].epoch, reset->replaces[sender].epoch) : 0;
    return std::pair(wiped, std::max(wiped, wave.clock()[sender].epoch));
  };
  std::int64_t known_value = reset != nullptr ? reset->value : base_;
  for (const auto& [component, sender] : senders_) {
    const auto [wiped, known] = wiped_and_known(component);
    known_value +=
        sender.sent.added(sender.sent.first_after(wiped), sender.sent.first_after(known));
  }
  Candidates candidates;
  candidates.so_far.starts = candidates.known.starts = {known_value};
  for (const auto& [component, sender] : senders_) {
    const auto [wiped, known] = wiped_and_known(component);
    add_candidates(candidates, sender, wiped, known, wave.now(), await);
  }
  return candidates;
}

/// A wave's signals prove more and more, so those after the ones that suffice alone change nothing.
void VariableOrder::add_candidates(Candidates& candidates, const Sender& sender, Epoch wiped,
                                   Epoch known, Stamp wait, const AwaitValue& await) {
  Reach alone = candidates.known;
  const auto is_needed = [&](const SignalRecord& signal) {
    if (alone.meets(await)) return false;
    alone.add(signal);
    candidates.others.push_back(&signal);
    return true;
  };
  const auto offer_sent = [&](const SignalRecord& signal) {
    if (is_needed(signal)) {
      candidates.so_far.add(signal);
      return true;
    }
    const bool changes_value = signal.sets || signal.value != 0;
    candidates.has_surplus |= changes_value;
    return !changes_value;
  };
  const auto& [sent, foreseen] = sender;
  for (const SignalRecord* store : sent.stores(wiped, known)) offer_sent(*store);
  for (auto next = sent.first_after(known); next != sent.end() && offer_sent(*next);) ++next;

  const auto after_wait =
      std::partition_point(foreseen.begin(), foreseen.end(),
                           [&](const SignalRecord& signal) { return !signal.proves.covers(wait); });
  candidates.has_foreseen |= after_wait != foreseen.begin();
  candidates.foreseen_sum += foreseen.added(foreseen.begin(), after_wait);
  for (auto next = foreseen.begin(); next != after_wait && is_needed(*next);) ++next;
}

/// A fact is proved if the signals that lack it cannot end the wait on their own.
SparseClock VariableOrder::proof_of(const Candidates& candidates, const AwaitValue& await,
                                    const Clock& waiter) {
  Reach additions = candidates.known;
  std::vector<const SignalRecord*> stores;
  for (const SignalRecord* signal : candidates.others) {
    signal->sets ? stores.push_back(signal) : additions.add(*signal);
  }
  std::vector<SparseClock::Entry> proved;
  for (auto& [component, bearers] : bearers_of_news(candidates.others, waiter)) {
    const auto epoch_in = [component = component](const SignalRecord* signal) {
      return signal->proves[component].epoch;
    };
    Reach lacking = additions;
    for (const SignalRecord* signal : bearers) {
      if (!signal->sets) (signal->value < 0 ? lacking.fall : lacking.rise) -= signal->value;
    }
    for (auto store = stores.begin(); store != stores.end() && !lacking.meets(await); ++store) {
      if (epoch_in(*store) == 0) lacking.add(**store);
    }
    if (lacking.meets(await)) continue;
    std::ranges::stable_sort(bearers, {}, epoch_in);
    for (const SignalRecord* signal : bearers) {
      lacking.add(*signal);
      if (!lacking.meets(await)) continue;
      proved.emplace_back(component, signal->proves[component]);
      break;
    }
  }
  return SparseClock(proved);
}

void VariableOrder::peek(WaveOrder& wave, bool acquires) {
  wave.hear(all_proofs(), acquires);
  last_seen_by_[wave.now().component] = value_;
}

std::optional<std::int64_t> VariableOrder::oldest_value_for(const WaveOrder& wave) const {
  const std::int64_t known = candidates_for(wave, {.least = INT64_MIN}).known.starts.front();
  const auto seen = last_seen_by_.find(wave.now().component);
  if (seen == last_seen_by_.end() || seen->second == known) return known;
  return has_only_risen_ ? std::optional(std::max(known, seen->second)) : std::nullopt;
}

std::uint64_t VariableOrder::bytes_held(Component first, Component end) const {
  std::uint64_t bytes = 0;
  for (auto sender = senders_.lower_bound(first); sender != senders_.lower_bound(end); ++sender) {
    for (const SignalRecord& signal : sender->second.sent) bytes += bytes_of(signal);
  }
  for (const SignalRecord& signal : late_) {
    if (signal.issue.component >= first && signal.issue.component < end) bytes += bytes_of(signal);
  }
  return bytes;
}

bool VariableOrder::claim(const WaveOrder& taker) {
  if (!taker_) taker_ = taker.index();
  return *taker_ == taker.index();
}

const SparseClock& VariableOrder::all_proofs() {
  all_proofs_ = all_proofs_.joined(SparseClock::union_of(unjoined_));
  unjoined_ = {};
  return all_proofs_;
}

}  // namespace inflight::check
