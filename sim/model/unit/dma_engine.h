#pragma once

#include <memory>

#include "model/memory/initiator.h"
#include "model/memory/levels.h"
#include "model/memory/links.h"
#include "model/unit/engine_cache.h"
#include "model/unit/inbox.h"
#include "model/unit/scratchpad.h"
#include "op/op.h"

namespace inflight::model {

using Scratchpads = IdVector<SpaceId, std::unique_ptr<Scratchpad>>;

/// Moves bytes between registers, scratchpads, memory and peers, one transfer after another.
/// It does not wait for one transfer's data before it starts the next.
class DmaEngine final : private Initiator::Client, private Links::Sender, public Initiator {
 public:
  struct Times {
    Cycle acknowledged = 0;
    Cycle source_read = 0;
    Cycle done = 0;
  };

  /// A transfer that leaves the unit.
  struct Job {
    Transfer transfer;
    WorkgroupIndex workgroup = 0;
    std::uint32_t simd = 0;
    bool is_in_cluster = false;  ///< Its peer takes no link.
    /// Names it in a way that no change of timing changes.
    std::uint64_t origin = 0;
    Companions companions;
    /// Set if it fetches lines for the engine's cache.
    std::optional<CacheTags::MissId> miss;

   private:
    friend DmaEngine;
    std::uint64_t rank_ = 0;
    Cycle read_ = 0;
    Cycle delivered_ = 0;
    std::uint8_t unread_ = 0;  // the messages that must come before the source is read
    bool is_unacknowledged_ = false;
  };

  /// Hears of each step once its time is known, which is no later than that time.
  class Owner {
   public:
    virtual ~Owner() = default;
    /// Only where the config frees slots by it.
    virtual void on_acknowledged(Job& job, Cycle now, Cycle time) = 0;
    virtual void on_source_read(Job& job, Cycle time) = 0;
    virtual void on_done(Job& job, Cycle now, Cycle time) = 0;
  };

  /// What the engines of a unit share.
  struct Wiring {
    std::uint32_t unit;
    Timebase& timebase;
    Transactions& transactions;
    const Levels& levels;
    Links& links;
    Scratchpads& scratchpads;
    Inbox& inbox;
    Owner& owner;
  };

  /// `number` counts the unit's engines. `cache_bytes` is what the launch leaves of its cache.
  DmaEngine(const sc_core::sc_module_name& name, const Machine::Engine& config,
            std::uint32_t number, std::uint64_t cache_bytes, const Wiring& wiring);

  /// When its backlog is short enough for another transfer.
  Cycle accepts_at() const {
    return config_.backlog ? free_ - std::min(free_, *config_.backlog) : 0;
  }
  static bool leaves_unit(const Transfer& transfer, bool is_in_cluster) {
    return is_global(transfer.source) || is_global(transfer.destination) ||
           (transfer.destination.peer && !is_in_cluster);
  }
  /// For a transfer that would leave the unit. If it hits, it runs locally instead.
  EngineCache::Answer try_cache(const Transfer& transfer);
  /// For a transfer that stays in the unit, or hits in the cache. The scratchpad of a peer in the
  /// cluster costs what the unit's own would.
  Times run_locally(const Transfer& transfer, std::uint32_t simd, Cycle now);
  Cycle conflict_cycles(const Transfer& transfer) const;
  /// The job must stay where it is until it is done.
  void start(Job& job, Cycle now);
  void report(Listener& listener) const;

 private:
  static bool is_global(const Footprint& bytes) {
    return bytes.space == SpaceId::global && !bytes.empty();
  }
  static bool takes_link(const Job& job) {
    return job.transfer.destination.peer && !job.is_in_cluster;
  }

  /// Streams the transfer until `free_`, and returns when it begins to.
  Cycle occupy(const Transfer& transfer, Cycle now);
  void request(Job& job, tlm::tlm_command command, Cycle time);
  /// They load the memory side, and nothing waits for them.
  void request_for_companions(const Job& job, tlm::tlm_command command, Access access, Cycle time);
  void note_read(Job& job, Cycle now);
  void write(Job& job, Cycle now);
  void finish_over_link(Job& job, Cycle now);

  enum Step : std::uint8_t { kAcknowledged, kResponse, kSent, kDelivered, kSteps };
  /// Has the unit take in an expected answer, once the engine's latency has passed.
  void pass_in(const Job& job, Step step, Cycle notice, Cycle time, Inbox::Message message);
  Cycle notice_of(tlm::tlm_command command) const {
    return command == tlm::TLM_READ_COMMAND ? read_notice_ : write_notice_;
  }
  /// An acknowledgement comes no later than the response, after which the job is gone.
  Cycle acknowledgement_notice() const {
    return std::clamp<Cycle>(*config_.acknowledgement, 1, std::min(read_notice_, write_notice_));
  }
  Cycle link_notice() const { return 1 + config_.latency; }

  void on_accepted(Transaction& transaction, const sc_core::sc_time& time) override;
  void on_response(Transaction& transaction, const sc_core::sc_time& time) override;
  void on_sent(void* purpose, Cycle time) override;
  void on_delivered(void* purpose, Cycle time) override;

  const Machine::Engine& config_;
  Cycle free_ = 0;
  Cycle busy_cycles_ = 0;
  Cycle computing_cycles_ = 0;
  std::uint64_t bytes_ = 0;
  Wiring wiring_;
  std::optional<EngineCache> cache_;
  std::uint32_t number_;
  std::uint64_t jobs_ = 0;
  Cycle read_notice_;
  Cycle write_notice_;
  std::vector<ByteRange> runs_;  // scratch space
};

}  // namespace inflight::model
