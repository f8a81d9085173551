#pragma once

#include <tlm_utils/simple_initiator_socket.h>
#include <vector>
#include "model/memory/transaction.h"
#include "model/timed_module.h"

namespace inflight::model {

/// The initiator's side of TLM-2.0's base protocol, on the non-blocking transport. Requests go out
/// in order, each once the target has accepted the one before.
class Initiator : public sc_core::sc_module {
 public:
  /// It may be told before the time comes, and even from within `send`.
  class Client {
   public:
    virtual ~Client() = default;
    virtual void on_accepted(Transaction& transaction, const sc_core::sc_time& time) = 0;
    virtual void on_response(Transaction& transaction, const sc_core::sc_time& time) = 0;
  };

  tlm_utils::simple_initiator_socket<Initiator> socket{"socket"};

  SC_HAS_PROCESS(Initiator);
  Initiator(const sc_core::sc_module_name& name, Timebase& timebase, Client& client);

  /// Takes over the transaction's reference, and sends it no sooner than `time`.
  void send(Transaction& transaction, const sc_core::sc_time& time);
  /// Whether the target has accepted all that was sent.
  bool is_idle() const { return unaccepted_ == nullptr && next_ == waiting_.size(); }

 private:
  struct Request {
    Transaction* transaction;
    sc_core::sc_time time;
  };

  void send_waiting();
  void begin(const Request& request);
  void accept(const sc_core::sc_time& time);
  void finish(Transaction& transaction, const sc_core::sc_time& time);
  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay);

  Timebase& timebase_;
  Client& client_;
  std::vector<Request> waiting_;
  std::size_t next_ = 0;  // the first of them that has not gone out
  Transaction* unaccepted_ = nullptr;
  sc_core::sc_time accepted_at_;
  sc_core::sc_event accepted_;
};

}  // namespace inflight::model
