// Targets that someone else could have written, in place of the memory.

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <tlm_utils/peq_with_get.h>
#include <tlm_utils/simple_target_socket.h>

#include <fstream>

#include "frontend/ptx/ptx_text.h"
#include "model/memory/memory_binder.h"
#include "replay/replay.h"
#include "support/files.h"
#include "support/replay.h"

namespace inflight {
namespace {

using sc_core::SC_NS;
using sc_core::sc_time;

constexpr int kTrips = 10;
const std::string kRoundTrips = R"(
chip gfx1250
buffer a global 10 x 256
buffer tile lds 256
for i in 0 .. 10:
  copy.async tile, a[i]
  wait async, 0
)";

/// `serve` runs in the model's process, so it can only tell of a fault by its response.
class BlockingTarget : public sc_core::sc_module {
 public:
  using Serve = std::function<void(tlm::tlm_generic_payload&, sc_time&)>;
  tlm_utils::simple_target_socket<BlockingTarget> socket{"socket"};

  BlockingTarget(const sc_core::sc_module_name& name, Serve serve)
      : sc_module(name), serve_(std::move(serve)) {
    socket.register_b_transport(this, &BlockingTarget::b_transport);
  }

 private:
  void b_transport(tlm::tlm_generic_payload& payload, sc_time& delay) {
    payload.set_response_status(
        payload.get_data_ptr() != nullptr ? tlm::TLM_OK_RESPONSE : tlm::TLM_GENERIC_ERROR_RESPONSE);
    serve_(payload, delay);
  }

  Serve serve_;
};

/// Has all four phases and nothing else, takes one request at a time, and has a clock that never
/// stops.
class FourPhaseTarget : public sc_core::sc_module, public tlm::tlm_fw_transport_if<> {
 public:
  tlm::tlm_target_socket<> socket{"socket"};

  SC_HAS_PROCESS(FourPhaseTarget);
  FourPhaseTarget(const sc_core::sc_module_name& name, double nanoseconds)
      : sc_module(name), latency_(nanoseconds, SC_NS) {
    socket.bind(*this);
    SC_THREAD(serve);
  }

  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_time& delay) override {
    if (phase != tlm::BEGIN_REQ) return tlm::TLM_COMPLETED;
    if (std::exchange(has_request_, true)) SC_REPORT_ERROR("target", "a request before END_REQ");
    payload.acquire();
    requests_.notify(payload, delay);
    return tlm::TLM_ACCEPTED;
  }
  void b_transport(tlm::tlm_generic_payload& /*payload*/, sc_time& /*delay*/) override {
    SC_REPORT_ERROR("target", "no blocking transport");
  }
  bool get_direct_mem_ptr(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_dmi& /*dmi*/) override {
    return false;
  }
  unsigned transport_dbg(tlm::tlm_generic_payload& /*payload*/) override { return 0; }

 private:
  void serve() {
    for (;;) {
      tlm::tlm_generic_payload* const payload = requests_.get_next_transaction();
      if (payload == nullptr) {
        wait(requests_.get_event());
        continue;
      }
      has_request_ = false;
      call_back(*payload, tlm::END_REQ);
      wait(latency_);
      payload->set_response_status(tlm::TLM_OK_RESPONSE);
      call_back(*payload, tlm::BEGIN_RESP);
      payload->release();
    }
  }
  void call_back(tlm::tlm_generic_payload& payload, tlm::tlm_phase phase) {
    sc_time delay;
    socket->nb_transport_bw(payload, phase, delay);
  }

  sc_core::sc_clock clock_{"clock", 50, SC_NS};
  tlm_utils::peq_with_get<tlm::tlm_generic_payload> requests_{"requests"};
  sc_time latency_;
  bool has_request_ = false;
};

template <typename Target, typename Argument>
Cycle cycles_with(const Argument& argument, model::MemoryBinder binder = {},
                  const std::string& trace = kRoundTrips) {
  std::optional<Target> target;
  binder.bind = [&](unsigned /*device*/, tlm::tlm_initiator_socket<>& socket) {
    socket.bind(target.emplace("target", argument).socket);
  };
  replay::Outcome outcome = test::bind_text(trace, "--set clock=1GHz");
  replay::add_check_and_timing(outcome, {}, {}, &binder);
  return outcome.profile.value().cycles;
}

BlockingTarget::Serve adding(double nanoseconds) {
  return [=](auto& /*payload*/, sc_time& delay) { delay += sc_time(nanoseconds, SC_NS); };
}

TEST(OwnMemory, EveryStyleOfTargetGivesTheSameCycles) {
  const Cycle annotated = cycles_with<BlockingTarget>(adding(2000));
  EXPECT_EQ(cycles_with<BlockingTarget>(adding(3000)), annotated + kTrips * Cycle{1000});
  EXPECT_EQ(cycles_with<BlockingTarget>(
                [](auto& /*payload*/, auto& /*delay*/) { sc_core::wait(2000, SC_NS); }),
            annotated);
  EXPECT_EQ(cycles_with<FourPhaseTarget>(2000), annotated);
  EXPECT_EQ(cycles_with<FourPhaseTarget>(2000, {.non_blocking = true}), annotated);
}

TEST(OwnMemory, ATargetThatTakesOneBurstAtATimeHoldsTheOthersBack) {
  EXPECT_EQ(cycles_with<FourPhaseTarget>(2000, {.burst_bytes = 64}),
            cycles_with<FourPhaseTarget>(4 * 2000));
}

TEST(OwnMemory, AWarningDoesNotEndTheRunAndAnErrorDoes) {
  EXPECT_EQ(cycles_with<BlockingTarget>([](auto& /*payload*/, sc_time& delay) {
              if (sc_core::sc_time_stamp() < sc_time(1000, SC_NS))
                SC_REPORT_WARNING("target", "expected");
              delay += sc_time(2000, SC_NS);
            }),
            cycles_with<BlockingTarget>(adding(2000)));
  const auto refuses = [](auto& payload, auto& /*delay*/) {
    payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
  };
  EXPECT_THAT(
      [&] { cycles_with<BlockingTarget>(refuses); },
      testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("TLM_ADDRESS_ERROR_RESPONSE")));
}

TEST(OwnMemory, AStridedTileComesRowByRow) {
  const auto wants_rows = [](auto& payload, sc_time& delay) {
    const std::uint64_t offset = payload.get_address() % 4096;
    if (payload.get_data_length() != 64 || offset % 1024 != 0)
      payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
    delay += sc_time(offset == 3072 ? 50000 : 1, SC_NS);
  };
  EXPECT_GT(cycles_with<BlockingTarget>(
                wants_rows, {},
                test::nvidia::ptx_kernel(
                    "mad.wide.u32 %rd1, %r0, 1024, %rd0; @%warp0 ld.global.b32 %r1, [%rd1];")),
            50000);
}

TEST(OwnMemory, AddressesAreFoldedIntoItsSize) {
  constexpr std::uint64_t kSize = 1024;
  const auto within = [](auto& payload, sc_time& delay) {
    if (payload.get_address() + payload.get_data_length() > kSize)
      payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    delay += sc_time(2000, SC_NS);
  };
  EXPECT_EQ(cycles_with<BlockingTarget>(within, {.size = kSize}),
            cycles_with<BlockingTarget>(adding(2000)));
}

TEST(Signals, TheDumpShowsCountersScratchpadsAndBarriers) {
  const test::TemporaryFolder folder;
  const std::string trace = folder.write("a.trace", kRoundTrips + "barrier\n");
  const auto dump = [&] {
    EXPECT_EQ(test::inflight({"run", trace, "--vcd", folder.path("a.vcd")}).status, 0);
    std::ifstream file(folder.path("a.vcd"));
    return std::string(std::istreambuf_iterator(file), {});
  };
  const std::string text = dump();
  EXPECT_EQ(dump(), text);
  const auto rises_of = [&](const std::string& name) {
    const std::size_t end = text.rfind(' ', text.find(" " + name + " ") - 1);
    const std::size_t begin = text.rfind(' ', end - 1);
    const std::string one = "\nb1" + text.substr(begin, end - begin) + "\n";
    int count = 0;
    for (std::size_t at = 0; (at = text.find(one, at + 1)) != std::string::npos;) ++count;
    return count;
  };
  EXPECT_EQ(rises_of("wave_0_async"), kTrips);
  EXPECT_EQ(rises_of("accesses_0"), kTrips);
  EXPECT_EQ(rises_of("waiting"), 1);
}

}  // namespace
}  // namespace inflight
