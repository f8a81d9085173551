#include "check/word_order.h"

#include <set>

namespace inflight::check {
namespace {

/// Above the components of every wave.
constexpr Component kFirstSemaphore = Component{1} << 63;
constexpr unsigned kOwnerShift = 32;

Component component_of(const Word& semaphore) {
  return kFirstSemaphore | Component{semaphore.owner} << kOwnerShift | semaphore.index;
}

}  // namespace

std::optional<state::WordKey> WordOrder::semaphore_behind(Component component) {
  if (component < kFirstSemaphore) return std::nullopt;
  return state::WordKey{Word::Kind::semaphore, (component - kFirstSemaphore) >> kOwnerShift,
                        static_cast<std::uint32_t>(component)};
}

void WordOrder::Reach::add(const SignalRecord& signal) {
  if (signal.sets) {
    starts.push_back(signal.value);
  } else {
    (signal.value < 0 ? fall : rise) += signal.value;
  }
}

bool WordOrder::Reach::meets(const AwaitValue& await) const {
  return std::ranges::any_of(
      starts, [&](std::int64_t start) { return await.passes(start + fall, start + rise); });
}

WordOrder::WordOrder(const Word& word, const std::vector<SignalRecord>* foreseen)
    : word_(word),
      value_(word.initial),
      base_(word.initial),
      last_transfer_{component_of(word), 0} {
  if (foreseen == nullptr) return;
  for (const SignalRecord& signal : *foreseen) foreseen_[signal.issue.component].push_back(&signal);
}

void WordOrder::signal(const Signal& signal, WaveOrder& wave, const Site& site) {
  // Every waiter needs every signal, so one clock can stand for them all.
  if (word_.kind == Word::Kind::rendezvous) {
    base_ = value_ += signal.value;
    unjoined_.push_back(wave.clock().near());
    if (!wave.clock().far().is_copy_of(last_far_part_))
      unjoined_.push_back(last_far_part_ = wave.clock().far());
    return;
  }
  const bool adds = signal.update == Signal::Update::add;
  has_only_risen_ &= adds && signal.value >= 0;
  const std::int64_t old = std::exchange(value_, state::updated(value_, signal));
  SignalRecord change{wave.now(), &site, !adds, adds ? signal.value : value_,
                      wave.clock().sparse()};
  // The result of any other update depends on all that came before it.
  if (!adds && signal.update != Signal::Update::set)
    change.proves = change.proves.joined(all_proofs());
  if (signal.fetches) peek(wave);
  // A failed attempt at a lock must not pile up records.
  if (value_ != old || !signal.fetches) record(std::move(change));
}

Stamp WordOrder::signal_by_transfer(std::uint64_t bytes, const WaveOrder& wave, const Site& site) {
  const auto amount = static_cast<std::int64_t>(bytes);
  value_ += amount;
  record({wave.now(), &site, false, amount, wave.clock().sparse()});
  ++last_transfer_.epoch;
  return last_transfer_;
}

void WordOrder::record(SignalRecord signal) {
  const bool late = std::ranges::any_of(last_wait_of_, [&](const auto& wait) {
    return !signal.proves.covers({wait.first, wait.second});
  });
  if (late) late_.push_back(signal);
  if (const auto sender = foreseen_.find(signal.issue.component); sender != foreseen_.end()) {
    auto& ahead = sender->second;
    while (!ahead.empty() && ahead.front()->issue.epoch <= signal.issue.epoch) ahead.pop_front();
  }
  last_signal_ = signal.site;
  signals_.push_back(std::move(signal));
}

std::optional<std::int64_t> WordOrder::await(const AwaitValue& await, WaveOrder& wave,
                                             const Site& site) {
  const bool passes_now = await.passes(value_, value_);
  if (!passes_now && (await.takes || ceiling() < await.threshold())) return std::nullopt;
  Candidates candidates = candidates_for(wave);
  Reach reach = candidates.known;
  for (const SignalRecord* signal : candidates.others) reach.add(*signal);
  // The word may have passed through the range before this wave's turn came.
  if (!passes_now && !reach.meets(await)) return std::nullopt;

  const std::size_t seen = candidates.others.size();
  add_foreseen(candidates, wave);
  const bool needs_all = candidates.others.size() == seen && value_ == await.goal() &&
                         reach.fall == 0 && reach.starts.size() == 1;
  last_wait_ = {&site, last_transfer_.epoch,
                needs_all ? last_transfer_.epoch : last_wait_.completed, await.goal(), value_};
  for (const SignalRecord* late : std::span(candidates.others).subspan(seen)) {
    last_wait_.possible += late->value;
  }
  wave.clock().join(needs_all ? all_proofs() : proof_of(candidates, await));
  if (needs_all && last_transfer_.epoch > 0) wave.clock().learn(last_transfer_);
  last_wait_of_[wave.now().component] = wave.now().epoch;

  const std::int64_t observed = passes_now ? value_ : await.goal();
  if (!await.takes) return observed;
  value_ -= await.least;
  base_ -= await.least;
  if (needs_all) {  // Only this wave takes, and it now knows all that these signals prove.
    signals_.clear();
    proofs_joined_ = 0;
    base_ = value_;
  }
  forget_known(wave);
  return observed;
}

/// Signals that the taker knows of can teach it nothing, and would slow each of its later waits.
void WordOrder::forget_known(const WaveOrder& taker) {
  if (std::ranges::any_of(signals_, &SignalRecord::sets)) return;
  proofs_joined_ = 0;
  std::erase_if(signals_, [&](const SignalRecord& signal) {
    const bool is_known = taker.clock().covers(signal.issue);
    if (is_known) base_ += signal.value;
    return is_known;
  });
}

WordOrder::Candidates WordOrder::candidates_for(const WaveOrder& wave) const {
  const auto is_known = [&](const SignalRecord& signal) {
    return wave.clock().covers(signal.issue);
  };
  // A store that the wave knows of has wiped out the signals ordered before it.
  const auto reset =
      std::find_if(signals_.rbegin(), signals_.rend(),
                   [&](const SignalRecord& signal) { return signal.sets && is_known(signal); });
  const bool was_reset = reset != signals_.rend();
  std::int64_t known_value = was_reset ? reset->value : base_;
  Candidates candidates;
  for (const SignalRecord& signal : signals_) {
    if (was_reset && reset->proves.covers(signal.issue)) continue;
    if (is_known(signal) && !signal.sets) {
      known_value += signal.value;
    } else {
      candidates.others.push_back(&signal);
    }
  }
  candidates.known.starts = {known_value};
  return candidates;
}

void WordOrder::add_foreseen(Candidates& candidates, const WaveOrder& wave) const {
  for (const auto& [sender, signals] : foreseen_) {
    for (const SignalRecord* signal : signals) {
      if (signal->proves.covers(wave.now())) break;  // and so do the sender's later ones
      candidates.others.push_back(signal);
    }
  }
}

/// A wave's signals prove more and more, so those after the ones that suffice alone change nothing.
void WordOrder::drop_surplus(Candidates& candidates, const AwaitValue& await) {
  std::map<Component, Reach> by_sender;
  std::erase_if(candidates.others, [&](const SignalRecord* signal) {
    Reach& alone = by_sender.try_emplace(signal->issue.component, candidates.known).first->second;
    if (alone.meets(await)) return true;
    alone.add(*signal);
    return false;
  });
}

/// A fact is proved if the signals that lack it cannot end the wait on their own.
SparseClock WordOrder::proof_of(Candidates& candidates, const AwaitValue& await) {
  drop_surplus(candidates, await);
  std::set<Component> components;
  for (const SignalRecord* signal : candidates.others) {
    for (const auto& entry : signal->proves.entries()) components.insert(entry.first);
  }
  std::vector<SparseClock::Entry> proved;
  for (const Component component : components) {
    std::ranges::sort(candidates.others, {},
                      [&](const SignalRecord* signal) { return signal->proves[component].epoch; });
    Reach lacking = candidates.known;
    for (const SignalRecord* signal : candidates.others) {
      lacking.add(*signal);
      if (!lacking.meets(await)) continue;
      if (signal->proves[component].epoch > 0)
        proved.emplace_back(component, signal->proves[component]);
      break;
    }
  }
  return SparseClock(proved);
}

void WordOrder::peek(WaveOrder& wave) { wave.clock().join(all_proofs()); }

bool WordOrder::claim(const WaveOrder& taker) {
  if (!taker_) taker_ = taker.index();
  return *taker_ == taker.index();
}

const SparseClock& WordOrder::all_proofs() {
  for (; proofs_joined_ < signals_.size(); ++proofs_joined_) {
    unjoined_.push_back(signals_[proofs_joined_].proves);
  }
  all_proofs_ = all_proofs_.joined(SparseClock::union_of(unjoined_));
  unjoined_ = {};
  return all_proofs_;
}

}  // namespace inflight::check
