// Usage: consumer FOLDER_OF_EXAMPLES
// It uses all that the installed headers promise, so a change that breaks it breaks users.
#include <inflight/inflight.h>
#include <inflight/memory.h>
#include <tlm_utils/simple_target_socket.h>

#include <deque>
#include <iostream>

namespace {

class FixedLatencyMemory : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<FixedLatencyMemory> socket{"socket"};

  FixedLatencyMemory(const sc_core::sc_module_name& name, double nanoseconds)
      : sc_module(name), nanoseconds_(nanoseconds) {
    socket.register_b_transport(this, &FixedLatencyMemory::b_transport);
  }

 private:
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    delay += sc_core::sc_time(nanoseconds_, sc_core::SC_NS);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  double nanoseconds_;
};

/// At 1 GHz and with one tile in flight, so that each of 10 steps and the final store waits once.
std::uint64_t cycles_with_memory(const std::string& trace, double nanoseconds) {
  std::deque<FixedLatencyMemory> memories;
  const auto bind = [&](unsigned /*device*/, tlm::tlm_initiator_socket<>& socket) {
    socket.bind(memories.emplace_back(sc_core::sc_gen_unique_name("mine"), nanoseconds).socket);
  };
  return inflight::run_file(trace, {"-D", "DEPTH=1", "-D", "STEPS=10", "--set", "clock=1GHz"}, bind)
      .cycles.value();
}

bool is_refused(const std::string& path) {
  try {
    inflight::check_file(path);
  } catch (const inflight::Error& error) {
    return std::string(error.what()).find(path) == 0;
  }
  return false;
}

}  // namespace

int main(int /*argc*/, char** argv) {
  using Verdict = inflight::Report::Verdict;
  const std::string examples = argv[1];
  const std::string gemm = examples + "/gemm.trace";
  const inflight::Report good = inflight::run_file(gemm);
  const inflight::Report bad = inflight::check_file(examples + "/gemm_loose_wait.trace");
  const std::pair<const char*, bool> claims[] = {
      {"a clean run", good.verdict == Verdict::clean && good.instructions > 0},
      {"its stalls", good.stalls.at("async") < good.cycles.value()},
      {"its reports", good.text.find("clean") != std::string::npos && good.json.front() == '{'},
      {"a hazard", bad.verdict == Verdict::hazard && !bad.cycles},
      {"its finding", bad.findings.at(0).kind == "raw" && bad.findings[0].severity == "error" &&
                          bad.findings[0].lines.size() == 3 && !bad.findings[0].message.empty()},
      {"a memory of our own",
       cycles_with_memory(gemm, 3000) - cycles_with_memory(gemm, 2000) == 11000},
      {"bad input", is_refused(examples + "/absent.trace")}};
  int status = 0;
  for (const auto& [what, holds] : claims) {
    std::cout << (holds ? "ok: " : "FAILED: ") << what << '\n';
    if (!holds) status = 1;
  }
  return status;
}
