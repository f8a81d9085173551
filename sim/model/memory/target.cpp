#include "model/memory/target.h"

namespace inflight::model {

Target::Target(const sc_core::sc_module_name& name, Timebase& timebase, unsigned step,
               bool holds_back)
    : TimedModule(name, timebase, step), holds_back_(holds_back) {
  socket.register_nb_transport_fw(this, &Target::nb_transport_fw);
}

tlm::tlm_sync_enum Target::nb_transport_fw(int initiator, tlm::tlm_generic_payload& payload,
                                           tlm::tlm_phase& phase, sc_core::sc_time& delay) {
  if (phase != tlm::BEGIN_REQ) return tlm::TLM_COMPLETED;
  requests_.add(timebase().cycle_of(sc_core::sc_time_stamp() + delay),
                rank_of(static_cast<std::uint64_t>(initiator), received_++), {initiator, &payload});
  reconsider();
  if (holds_back_) return tlm::TLM_ACCEPTED;
  phase = tlm::END_REQ;
  return tlm::TLM_UPDATED;
}

Cycle Target::next_service() const {
  return std::max(requests_.next_time(), holds_back_ ? accepts_at() : 0);
}

void Target::reconsider() { wake_at(next_service()); }

Cycle Target::run(Cycle now) {
  while (next_service() <= now) {
    const Request request = requests_.take();
    if (holds_back_) {
      tlm::tlm_phase phase = tlm::END_REQ;
      sc_core::sc_time delay;
      socket[request.initiator]->nb_transport_bw(*request.payload, phase, delay);
    }
    ByteRange only_run;
    serve(request, access_of(*request.payload, only_run), now);
  }
  return next_service();
}

void Target::respond(const Request& request, Cycle time) {
  request.payload->set_response_status(tlm::TLM_OK_RESPONSE);
  tlm::tlm_phase phase = tlm::BEGIN_RESP;
  sc_core::sc_time delay = delay_until(timebase().time_of(time));
  // An Initiator ends each response at once, so the next never has to wait.
  socket[request.initiator]->nb_transport_bw(*request.payload, phase, delay);
}

}  // namespace inflight::model
