#include "model/unit/dma_engine.h"

#include <cmath>

namespace inflight::model {

DmaEngine::DmaEngine(const sc_core::sc_module_name& name, const Machine::Engine& config,
                     std::uint32_t number, std::uint64_t cache_bytes, const Wiring& wiring)
    : Initiator(name, wiring.timebase, *this),
      config_(config),
      wiring_(wiring),
      number_(number),
      read_notice_(
          std::max<Cycle>(1, wiring.levels.notice(tlm::TLM_READ_COMMAND) + config.latency)),
      write_notice_(
          std::max<Cycle>(1, wiring.levels.notice(tlm::TLM_WRITE_COMMAND) + config.latency)) {
  if (cache_bytes > 0) cache_.emplace(cache_bytes, config.cache->line);
}

EngineCache::Answer DmaEngine::try_cache(const Transfer& transfer) {
  const Footprint& source = transfer.source;
  const bool is_plain_read = is_global(source) && source.unknown == 0 &&
                             !is_global(transfer.destination) && !transfer.destination.peer &&
                             transfer.atomicity == Transfer::Atomicity::plain;
  if (!cache_ || !is_plain_read || transfer.is_uncached) return {};
  return cache_->read({source.base, source.shape->runs, source.bytes()});
}

[[gnu::always_inline]] inline Cycle DmaEngine::occupy(const Transfer& transfer, Cycle now) {
  const double rate = is_global(transfer.destination) && config_.write_bandwidth > 0
                          ? config_.write_bandwidth
                          : config_.bandwidth;
  const auto streaming =
      static_cast<Cycle>(std::ceil(static_cast<double>(transfer.bytes()) / rate));
  const Cycle start = std::max(now, free_);
  const Cycle busy =
      std::max({Cycle{1}, config_.interval, transfer.cycles != 0 ? transfer.cycles : streaming});
  free_ = start + busy;
  busy_cycles_ += busy;
  computing_cycles_ += transfer.cycles;
  bytes_ += transfer.bytes();
  return start;
}

DmaEngine::Times DmaEngine::run_locally(const Transfer& transfer, std::uint32_t simd, Cycle now) {
  const Footprint& source = transfer.source;
  const Footprint& destination = transfer.destination;
  const Cycle start = occupy(transfer, now);
  Cycle read = free_;
  if (is_global(source)) {
    read += config_.cache->latency;
  } else if (!source.empty()) {
    read = std::max(read, wiring_.scratchpads[source.space]->serve(source, simd, now, start));
  }
  Cycle written = read;
  if (!destination.empty()) {
    Scratchpad& scratchpad = *wiring_.scratchpads[destination.space];
    written = std::max(read, source.empty() ? scratchpad.serve(destination, simd, now, start)
                                            : scratchpad.receive(destination, simd, now, read));
  }
  return {free_ + config_.acknowledgement.value_or(0), read + config_.latency,
          written + config_.latency};
}

Cycle DmaEngine::conflict_cycles(const Transfer& transfer) const {
  const auto of = [&](const Footprint& bytes, bool is_received) {
    return bytes.empty() || is_global(bytes)
               ? 0
               : wiring_.scratchpads[bytes.space]->conflict_cycles(bytes, is_received);
  };
  return of(transfer.source, false) + of(transfer.destination, !transfer.source.empty());
}

void DmaEngine::start(Job& job, Cycle now) {
  const Footprint& source = job.transfer.source;
  const Cycle start = occupy(job.transfer, now);
  job.rank_ = rank_of(Inbox::kFirstEngine + number_, kSteps * jobs_++);
  job.read_ = free_;
  job.delivered_ = kNever;
  job.unread_ = 1;
  job.is_unacknowledged_ = config_.acknowledgement.has_value();
  if (is_global(source)) {
    ++job.unread_;
    request(job, tlm::TLM_READ_COMMAND, free_);
  } else if (!source.empty()) {
    job.read_ =
        std::max(free_, wiring_.scratchpads[source.space]->serve(source, job.simd, now, start));
  }
  if (takes_link(job)) {
    ++job.unread_;
    if (std::exchange(job.is_unacknowledged_, false))
      wiring_.owner.on_acknowledged(job, now, free_ + *config_.acknowledgement);
    for (int message = kSent; message <= kDelivered; ++message)
      wiring_.inbox.expect(start, link_notice());
    wiring_.links.send(start, {this, &job, wiring_.unit, job.workgroup,
                               *job.transfer.destination.peer, job.transfer.destination.bytes()});
  }
  note_read(job, now);
}

void DmaEngine::request(Job& job, tlm::tlm_command command, Cycle time) {
  const Footprint& bytes =
      command == tlm::TLM_READ_COMMAND ? job.transfer.source : job.transfer.destination;
  // Where an address is not known, a front end may give a stand-in that is equal for equal bytes.
  const Access access{bytes.base, bytes.shape->runs, bytes.bytes(),
                      bytes.unknown == 0 || bytes.base != 0, job.origin};
  request_for_companions(job, command, access, time);
  Transaction& transaction = wiring_.transactions.make(command, access, &job);
  transaction.wants_acknowledgement = std::exchange(job.is_unacknowledged_, false);
  if (transaction.wants_acknowledgement) wiring_.inbox.expect(time, acknowledgement_notice());
  wiring_.inbox.expect(time, notice_of(command));
  send(transaction, wiring_.timebase.time_of(time));
}

void DmaEngine::request_for_companions(const Job& job, tlm::tlm_command command, Access access,
                                       Cycle time) {
  const std::vector<Address>& bases =
      command == tlm::TLM_READ_COMMAND ? job.companions.sources : job.companions.destinations;
  if (bases.empty()) return;
  runs_.clear();
  for (const Address base : bases) {
    for (const ByteRange& run : access.runs) runs_.push_back({base + run.begin, base + run.end});
  }
  access.base = 0;
  access.runs = runs_;
  access.bytes *= bases.size();
  access.waves = static_cast<std::uint32_t>(bases.size());
  Transaction& transaction = wiring_.transactions.make_keeping(command, access, nullptr);
  transaction.wants_acknowledgement = false;
  send(transaction, wiring_.timebase.time_of(time));
}

void DmaEngine::note_read(Job& job, Cycle now) {
  if (--job.unread_ > 0) return;
  if (job.miss) cache_->note_arrival(*job.miss);
  wiring_.owner.on_source_read(job, std::max(now, job.read_ + config_.latency));
  takes_link(job) ? finish_over_link(job, now) : write(job, now);
}

void DmaEngine::write(Job& job, Cycle now) {
  const Footprint& destination = job.transfer.destination;
  if (is_global(destination)) return request(job, tlm::TLM_WRITE_COMMAND, std::max(now, job.read_));
  Cycle written = job.read_;
  if (!destination.empty()) {
    written = std::max(written, wiring_.scratchpads[destination.space]->receive(
                                    destination, job.simd, now, job.read_));
  }
  wiring_.owner.on_done(job, now, std::max(now, written + config_.latency));
}

void DmaEngine::finish_over_link(Job& job, Cycle now) {
  if (job.unread_ > 0 || job.delivered_ == kNever) return;
  const Cycle trip = wiring_.links.latency(job.workgroup, *job.transfer.destination.peer);
  wiring_.owner.on_done(job, now, std::max(job.read_ + trip + config_.latency, job.delivered_));
}

void DmaEngine::pass_in(const Job& job, Step step, Cycle notice, Cycle time,
                        Inbox::Message message) {
  // Someone else's memory may answer in the very cycle, which the unit has had already.
  wiring_.inbox.post_expected(notice, std::max(time + config_.latency, wiring_.timebase.now() + 1),
                              job.rank_ + step, std::move(message));
}

void DmaEngine::on_accepted(Transaction& transaction, const sc_core::sc_time& time) {
  if (!transaction.wants_acknowledgement) return;
  Job& job = *static_cast<Job*>(transaction.purpose);

  wiring_.inbox.post_expected(
      acknowledgement_notice(), wiring_.timebase.cycle_of(time) + acknowledgement_notice(),
      job.rank_ + kAcknowledged,
      [this, &job](Cycle now) { wiring_.owner.on_acknowledged(job, now, now); });
}

void DmaEngine::on_response(Transaction& transaction, const sc_core::sc_time& time) {
  if (transaction.purpose == nullptr) return;
  Job& job = *static_cast<Job*>(transaction.purpose);
  const Cycle cycle = wiring_.timebase.cycle_of(time);
  if (transaction.is_write()) {
    return pass_in(job, kResponse, write_notice_, cycle,
                   [this, &job](Cycle now) { wiring_.owner.on_done(job, now, now); });
  }
  job.read_ = std::max(job.read_, cycle);
  pass_in(job, kResponse, read_notice_, cycle, [this, &job](Cycle now) { note_read(job, now); });
}

void DmaEngine::on_sent(void* purpose, Cycle time) {
  Job& job = *static_cast<Job*>(purpose);
  job.read_ = std::max(job.read_, time);
  pass_in(job, kSent, link_notice(), time, [this, &job](Cycle now) { note_read(job, now); });
}

void DmaEngine::on_delivered(void* purpose, Cycle time) {
  Job& job = *static_cast<Job*>(purpose);
  pass_in(job, kDelivered, link_notice(), time, [this, &job](Cycle now) {
    job.delivered_ = now;
    finish_over_link(job, now);
  });
}

void DmaEngine::report(Listener& listener) const {
  listener.on(Usage{Usage::Kind::engine, config_.name, static_cast<double>(busy_cycles_), bytes_,
                    computing_cycles_});
}

}  // namespace inflight::model
