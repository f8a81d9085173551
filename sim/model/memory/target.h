#pragma once

#include <tlm_utils/multi_passthrough_target_socket.h>
#include "model/events.h"
#include "model/memory/transaction.h"
#include "model/timed_module.h"

namespace inflight::model {

/// One level of the memory side: the target's side of TLM-2.0's base protocol. Initiators annotate
/// each request with its time, and the level's own process serves them in order of time.
class Target : public TimedModule {
 public:
  /// A small launch may leave an instance with no user.
  tlm_utils::multi_passthrough_target_socket_optional<Target> socket{"socket"};

  /// The fewest cycles from a request to its response.
  virtual Cycle least_latency(tlm::tlm_command command) const = 0;
  virtual void report(Listener& listener) const = 0;
  bool holds_back() const { return holds_back_; }

 protected:
  struct Request {
    int initiator = 0;
    tlm::tlm_generic_payload* payload = nullptr;
  };

  /// Unless it `holds_back`, every request is accepted as it comes.
  Target(const sc_core::sc_module_name& name, Timebase& timebase, unsigned step, bool holds_back);

  /// For one that holds back: when it can take another request. If it answers kNever, it must call
  /// `reconsider` once that has changed.
  virtual Cycle accepts_at() const = 0;
  /// It must lead to `respond`. The access is valid only during the call.
  virtual void serve(const Request& request, const Access& access, Cycle now) = 0;

  void reconsider();
  /// Responds as soon as the time is known, which is what lets the units run ahead.
  void respond(const Request& request, Cycle time);

 private:
  Cycle run(Cycle now) override;
  Cycle next_service() const;
  tlm::tlm_sync_enum nb_transport_fw(int initiator, tlm::tlm_generic_payload& payload,
                                     tlm::tlm_phase& phase, sc_core::sc_time& delay);

  bool holds_back_;
  Agenda<Request> requests_;
  std::uint64_t received_ = 0;
};

}  // namespace inflight::model
