#pragma once

#include <deque>
#include "model/memory/initiator.h"
#include "model/memory/memory_binder.h"
#include "model/memory/target.h"

namespace inflight::model {

/// Stands in place of Memory, and lets any TLM-2.0 target serve. That gets a single initiator, and
/// a plain transaction for each contiguous piece of a request.
class ExternalMemory final : public Target, private Initiator::Client {
 public:
  Initiator onward;

  ExternalMemory(const sc_core::sc_module_name& name, Timebase& timebase,
                 const MemoryBinder& binder);

  /// Whether the target owes a response.
  bool is_waiting() const { return unanswered_ > 0; }
  Cycle least_latency(tlm::tlm_command /*command*/) const override { return 0; }
  void report(Listener& /*listener*/) const override {}

 private:
  /// Each has a stack of its own.
  static constexpr std::size_t kMaxCallers = 8192;

  enum class Transport : std::uint8_t { untried, blocking, non_blocking };

  struct Job {
    Request request;
    sc_core::sc_time done;
    std::uint64_t pieces = 0;  // still unanswered
  };

  Cycle accepts_at() const override { return unaccepted_ == 0 ? 0 : kNever; }
  void serve(const Request& request, const Access& access, Cycle now) override;
  void on_accepted(Transaction& transaction, const sc_core::sc_time& time) override;
  void on_response(Transaction& transaction, const sc_core::sc_time& time) override;

  /// The first piece of `bytes`, where the target has it.
  ByteRange piece_of(ByteRange bytes) const;
  /// Finds a thread for the next call: the target may keep each one waiting.
  void summon_caller();
  void run_caller();
  void call(Transaction& transaction);
  /// Returns false if the target turns out to have no blocking transport.
  bool try_blocking(Transaction& transaction, sc_core::sc_time& delay);

  Transport transport_;
  std::uint32_t burst_bytes_;
  std::uint64_t size_;
  Transactions transactions_;
  Pool<Job> jobs_;
  std::uint64_t unaccepted_ = 0;
  std::uint64_t unanswered_ = 0;
  std::deque<Transaction*> uncalled_;
  std::size_t callers_ = 0;
  bool has_summoned_ = false;
  std::vector<sc_core::sc_event*> idle_callers_;
};

}  // namespace inflight::model
