#include "model/memory/external_memory.h"

#include <sysc/kernel/sc_spawn.h>
#include <bit>
#include <stdexcept>
#include <utility>

namespace inflight::model {

ExternalMemory::ExternalMemory(const sc_core::sc_module_name& name, Timebase& timebase,
                               const MemoryBinder& binder)
    : Target(name, timebase, step::kMemory, true),
      onward("onward", timebase, *this),
      transport_(binder.non_blocking ? Transport::non_blocking : Transport::untried),
      burst_bytes_(binder.burst_bytes),
      size_(binder.size) {}

ByteRange ExternalMemory::piece_of(ByteRange bytes) const {
  // Buffers start this many parts of the size apart, so that they do not all share their first
  // rows.
  constexpr std::uint64_t kParts = 16;
  Address begin = bytes.begin;
  std::uint64_t length = std::min(bytes.size(), Transaction::kMaxLength);
  if (size_ != 0) {
    begin = (begin - region_base(region_of(begin)) + region_of(begin) % kParts * (size_ / kParts)) %
            size_;
    length = std::min(length, size_ - begin);
  }
  if (burst_bytes_ != 0) {
    length = std::uint64_t{1} << std::countr_zero(
                 begin | std::bit_floor(std::min<std::uint64_t>(length, burst_bytes_)));
  }
  return {begin, begin + length};
}

void ExternalMemory::serve(const Request& request, const Access& access, Cycle /*now*/) {
  Job& job = jobs_.take() = {request};
  for (const ByteRange& run : access.runs) {
    for (ByteRange left{access.base + run.begin, access.base + run.end}; left.size() > 0;) {
      const ByteRange piece = piece_of(left);
      uncalled_.push_back(&transactions_.make(request.payload->get_command(), piece, &job));
      left.begin += piece.size();
      ++job.pieces;
    }
  }
  unaccepted_ += job.pieces;
  unanswered_ += job.pieces;
  summon_caller();
}

void ExternalMemory::summon_caller() {
  if (has_summoned_ || uncalled_.empty()) return;
  if (!idle_callers_.empty()) {
    idle_callers_.back()->notify();
    idle_callers_.pop_back();
  } else if (callers_ < kMaxCallers) {
    ++callers_;
    sc_core::sc_spawn([this] { timebase().guard([this] { run_caller(); }); });
  } else {
    return;
  }
  has_summoned_ = true;
}

void ExternalMemory::run_caller() {
  for (sc_core::sc_event summoned;; sc_core::wait(summoned)) {
    has_summoned_ = false;
    while (!uncalled_.empty()) {
      Transaction& transaction = *uncalled_.front();
      uncalled_.pop_front();
      summon_caller();
      call(transaction);
    }
    idle_callers_.push_back(&summoned);
  }
}

void ExternalMemory::call(Transaction& transaction) {
  sc_core::sc_time delay;
  if (transport_ == Transport::non_blocking || !try_blocking(transaction, delay)) {
    transport_ = Transport::non_blocking;
    return onward.send(transaction, sc_core::sc_time_stamp());
  }
  transport_ = Transport::blocking;
  on_response(transaction, sc_core::sc_time_stamp() + delay);
  transaction.release();
}

bool ExternalMemory::try_blocking(Transaction& transaction, sc_core::sc_time& delay) {
  on_accepted(transaction, sc_core::sc_time_stamp());
  try {
    onward.socket->b_transport(transaction, delay);
  } catch (const sc_core::sc_report&) {
    if (transport_ != Transport::untried) throw;
  }
  if (transport_ != Transport::untried ||
      transaction.get_response_status() != tlm::TLM_INCOMPLETE_RESPONSE) {
    return true;
  }
  ++unaccepted_;
  return false;
}

void ExternalMemory::on_accepted(Transaction& /*transaction*/, const sc_core::sc_time& /*time*/) {
  if (--unaccepted_ == 0) reconsider();
}

void ExternalMemory::on_response(Transaction& transaction, const sc_core::sc_time& time) {
  timebase().guard([&] {
    if (!transaction.is_response_ok()) {
      throw std::runtime_error("the memory answered " + transaction.get_response_string());
    }
    --unanswered_;
    Job& job = *static_cast<Job*>(transaction.purpose);
    job.done = std::max(job.done, time);
    if (--job.pieces > 0) return;
    respond(job.request, timebase().round_up(job.done, step::kMemory));
    jobs_.give_back(job);
  });
}

}  // namespace inflight::model
