#include "model/memory/cache.h"

#include <utility>

namespace inflight::model {

Cache::Cache(const sc_core::sc_module_name& name, Timebase& timebase, const Machine::Cache& config,
             unsigned level, Transactions& transactions)
    : Target(name, timebase, step::kFirstCache + level, config.backlog.has_value()),
      to_next_level("to_next_level", timebase, *this),
      config_(config),
      transactions_(transactions),
      tags_(config) {}

Cycle Cache::accepts_at() const {
  if (!to_next_level.is_idle()) return kNever;
  return std::max(bandwidth_.drained_to(*config_.backlog), arrays_.drained_to(*config_.backlog));
}

void Cache::on_accepted(Transaction& /*transaction*/, const sc_core::sc_time& /*time*/) {
  if (config_.backlog) reconsider();
}

void Cache::serve(const Request& request, const Access& access, Cycle now) {
  for (; !misses_.empty() && misses_.front().arrival <= now; misses_.pop_front()) {
    ++recent_.first;
    --recent_.count;
  }
  const bool reads = request.payload->is_read();
  using Use = CacheTags::Use;
  const bool keeps_writes = config_.writes_back && access.is_located;
  const Use use = config_.always_hits || (!reads && !keeps_writes)
                      ? Use::hold
                      : (reads ? Use::fetch : Use::dirty);
  const CacheTags::Lookup& lookup = tags_.look_up(access, now, recent_, use);

  Job& job = jobs_.take();
  job.request = request;
  job.done = 0;
  job.unknown = 1;

  for (const CacheTags::MissId id : lookup.awaited) {
    if (Miss& miss = misses_[id - recent_.first]; miss.arrival != kNever) {
      job.done = std::max(job.done, miss.arrival);
    } else {
      miss.hits.push_back(&job);
      ++job.unknown;
    }
  }
  if (use == Use::fetch && lookup.missed_lines > 0) {
    job.miss = recent_.next();
    ++recent_.count;
    misses_.emplace_back();
    pass_on(job, tlm::TLM_READ_COMMAND,
            {0, lookup.missed, lookup.missed_lines * config_.line, access.is_located, access.origin,
             access.waves},
            now);
  } else if (use == Use::hold && !config_.always_hits) {
    pass_on(job, tlm::TLM_WRITE_COMMAND, access, now);
  }
  if (!lookup.evicted.empty())
    pass_on(job, tlm::TLM_WRITE_COMMAND, {0, lookup.evicted, lookup.evicted_lines * config_.line},
            now);
  settle(job, reads ? read(lookup, now) : write(access.bytes, now));
}

Cycle Cache::read(const CacheTags::Lookup& lookup, Cycle now) {
  bytes_ += lookup.lines * config_.line;
  Cycle done = bandwidth_.serve(now, cycles_for(lookup.lines * config_.line, config_.bandwidth));
  if (config_.array_bandwidth > 0 && lookup.lines > lookup.merged_lines) {
    const std::uint64_t distinct = (lookup.lines - lookup.merged_lines) * config_.line;
    done = std::max(done, arrays_.serve(now, cycles_for(distinct, config_.array_bandwidth)));
  }
  return done + config_.latency;
}

Cycle Cache::write(std::uint64_t bytes, Cycle now) {
  bytes_ += bytes;
  Bandwidth& path = config_.array_bandwidth > 0 ? arrays_ : bandwidth_;
  return path.serve(now, cycles_for(bytes, config_.write_bandwidth)) + config_.write_latency;
}

void Cache::pass_on(Job& job, tlm::tlm_command command, const Access& access, Cycle now) {
  ++job.unknown;
  to_next_level.send(transactions_.make_keeping(command, access, &job), timebase().time_of(now));
}

void Cache::on_response(Transaction& transaction, const sc_core::sc_time& time) {
  Job& job = *static_cast<Job*>(transaction.purpose);
  const Cycle arrival = timebase().cycle_of(time);
  if (transaction.is_read()) {
    Miss& miss = misses_[job.miss - recent_.first];
    miss.arrival = arrival;
    for (Job* const hit : std::exchange(miss.hits, {})) settle(*hit, arrival);
  }
  settle(job, arrival);
}

void Cache::settle(Job& job, Cycle time) {
  job.done = std::max(job.done, time);
  if (--job.unknown > 0) return;
  respond(job.request, job.done);
  jobs_.give_back(job);
}

void Cache::report(Listener& listener) const {
  listener.on(Usage{Usage::Kind::cache, config_.name,
                    std::max(bandwidth_.busy_cycles(), arrays_.busy_cycles()), bytes_});
}

}  // namespace inflight::model
