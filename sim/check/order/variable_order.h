#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include <utility>
#include "check/order/signal_log.h"
#include "check/order/wave_order.h"
#include "op/op.h"
#include "state/sync_variables.h"

namespace inflight::check {

/// What one semaphore or flag proves to a wave that waits on it.
///
/// Any signal that is not ordered after a wait could be among those that end it, even one that
/// comes later in this pass. Such late signals are collected, and the next pass is told of them.
class VariableOrder {
 public:
  /// The latest wait that passed, for explaining why it did not cover a transfer.
  struct LastWait {
    const Site* site = nullptr;
    Epoch transfers = 0;  ///< Those that had started.
    Epoch completed = 0;  ///< Those that this wait or an earlier one covered.
    std::int64_t needed = 0;
    std::int64_t possible = 0;  ///< The most that the variable could have held.
  };

  /// The semaphore whose transfers a component counts, if it counts any.
  static std::optional<state::VariableKey> semaphore_behind(Component component);

  /// `foreseen` are the late signals of the previous pass.
  VariableOrder(const SyncVariable& variable, const std::vector<SignalRecord>* foreseen,
                bool transfers_in_order = false);

  const SyncVariable& variable() const { return variable_; }
  std::int64_t value() const { return value_; }
  /// No order of the signals so far could give it a greater value.
  std::int64_t ceiling() const { return has_only_risen_ ? value_ : AwaitValue::kUnbounded; }
  const Site* last_signal() const { return last_signal_; }
  const LastWait& last_wait() const { return last_wait_; }
  const std::vector<SignalRecord>& late_signals() const { return late_; }

  void signal(const Signal& signal, WaveOrder& wave, const Site& site);
  /// Returns the event that completes the transfer.
  Stamp signal_by_transfer(std::uint64_t bytes, const WaveOrder& wave, const Site& site);
  /// The value that the wave sees, or nothing while it must block.
  std::optional<std::int64_t> await(const AwaitValue& await, WaveOrder& wave, const Site& site);
  void peek(WaveOrder& wave, bool acquires);
  /// What the wave would read if every signal that it does not know of were still to come. Nothing
  /// if it has seen some of those, and they do not all add.
  std::optional<std::int64_t> oldest_value_for(const WaveOrder& wave) const;
  /// False if another wave has taken from the variable before.
  bool claim(const WaveOrder& taker);

  /// The memory taken by the signals since the last call.
  std::uint64_t take_new_bytes() { return std::exchange(new_bytes_, 0); }
  /// That of those still held, from the components from `first` up to `end`.
  std::uint64_t bytes_held(Component first, Component end) const;

 private:
  /// The least and greatest value that some of a set of signals can give the variable.
  struct Reach {
    boost::container::small_vector<std::int64_t, 2> starts;
    std::int64_t fall = 0;
    std::int64_t rise = 0;

    void add(const SignalRecord& signal);
    bool meets(const AwaitValue& await) const;
  };
  /// What has surely happened, as far as a waiter knows, and the signals that may have besides.
  struct Candidates {
    Reach known;
    std::vector<const SignalRecord*> others;
    Reach so_far;              ///< With those of the others that this pass has reached.
    bool has_surplus = false;  ///< Some that would change the value were left out.
    bool has_foreseen = false;
    std::int64_t foreseen_sum = 0;
  };
  struct Sender {
    SignalLog sent;
    SignalLog foreseen;  ///< Those that this pass has not reached.
  };

  void record(SignalRecord signal);
  const SignalLog::Entry* last_store_known_to(const Clock& clock) const;
  Candidates candidates_for(const WaveOrder& wave, const AwaitValue& await) const;
  static void add_candidates(Candidates& candidates, const Sender& sender, Epoch wiped, Epoch known,
                             Stamp wait, const AwaitValue& await);
  static SparseClock proof_of(const Candidates& candidates, const AwaitValue& await,
                              const Clock& waiter);
  const SparseClock& all_proofs();
  void complete_in_order(std::int64_t taken, WaveOrder& wave);
  void forget_known(const WaveOrder& taker, bool knows_all);

  SyncVariable variable_;
  std::map<Component, Sender> senders_;
  std::int64_t value_;
  std::int64_t base_;  // the value without the signals in senders_
  bool has_only_risen_ = true;
  std::uint64_t signal_count_ = 0;
  std::vector<SignalRecord> late_;

  std::map<Component, Epoch> last_wait_of_;
  std::map<Component, std::int64_t> last_seen_by_;
  std::uint64_t new_bytes_ = 0;
  const Site* last_signal_ = nullptr;
  std::optional<WaveIndex> taker_;
  Stamp last_transfer_;
  /// While it holds, all signals have been one wave's transfers, and those finish in order.
  bool is_in_order_;
  std::optional<Component> only_sender_;
  /// What remains to be taken of each of the latest transfers.
  std::deque<std::int64_t> untaken_;
  LastWait last_wait_;
  SparseClock all_proofs_;
  std::vector<SparseClock> unjoined_;  // more for all_proofs_
  SparseClock last_far_part_;
};

}  // namespace inflight::check
