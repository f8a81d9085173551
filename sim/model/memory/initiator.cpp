#include "model/memory/initiator.h"

#include <utility>

namespace inflight::model {

Initiator::Initiator(const sc_core::sc_module_name& name, Timebase& timebase, Client& client)
    : sc_module(name), timebase_(timebase), client_(client) {
  socket.register_nb_transport_bw(this, &Initiator::nb_transport_bw);
  SC_METHOD(send_waiting);
  sensitive << accepted_;
  dont_initialize();
}

void Initiator::send(Transaction& transaction, const sc_core::sc_time& time) {
  is_idle() ? begin({&transaction, time}) : waiting_.push_back({&transaction, time});
}

void Initiator::send_waiting() {
  timebase_.guard([this] {
    while (unaccepted_ == nullptr && next_ < waiting_.size()) begin(Request(waiting_[next_++]));
    if (2 * next_ < waiting_.size()) return;
    waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<std::ptrdiff_t>(next_));
    next_ = 0;
  });
}

void Initiator::begin(const Request& request) {
  Transaction& transaction = *request.transaction;
  unaccepted_ = &transaction;
  tlm::tlm_phase phase = tlm::BEGIN_REQ;
  sc_core::sc_time delay = delay_until(std::max(request.time, accepted_at_));
  const tlm::tlm_sync_enum status = socket->nb_transport_fw(transaction, phase, delay);
  if (status == tlm::TLM_ACCEPTED) return;

  const sc_core::sc_time time = sc_core::sc_time_stamp() + delay;
  if (status == tlm::TLM_UPDATED && phase == tlm::END_REQ) return accept(time);
  if (status == tlm::TLM_UPDATED) {
    phase = tlm::END_RESP;
    socket->nb_transport_fw(transaction, phase, delay);
  }
  finish(transaction, time);
}

void Initiator::accept(const sc_core::sc_time& time) {
  accepted_at_ = time;
  client_.on_accepted(*std::exchange(unaccepted_, nullptr), time);
}

void Initiator::finish(Transaction& transaction, const sc_core::sc_time& time) {
  if (unaccepted_ == &transaction) accept(time);
  client_.on_response(transaction, time);
  transaction.release();
}

tlm::tlm_sync_enum Initiator::nb_transport_bw(tlm::tlm_generic_payload& payload,
                                              tlm::tlm_phase& phase, sc_core::sc_time& delay) {
  if (phase != tlm::END_REQ && phase != tlm::BEGIN_RESP) return tlm::TLM_ACCEPTED;
  // The protocol forbids the next request from within this call.
  if (unaccepted_ == &payload && next_ < waiting_.size()) accepted_.notify(sc_core::SC_ZERO_TIME);

  const sc_core::sc_time time = sc_core::sc_time_stamp() + delay;
  if (phase == tlm::END_REQ) {
    if (unaccepted_ == &payload) accept(time);
    return tlm::TLM_ACCEPTED;
  }
  finish(static_cast<Transaction&>(payload), time);
  // Not TLM_COMPLETED, which some targets overlook.
  phase = tlm::END_RESP;
  return tlm::TLM_UPDATED;
}

}  // namespace inflight::model
