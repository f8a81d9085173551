#include "replay/timed_pass.h"

#include <nlohmann/json.hpp>

#include "model/simulate.h"
#include "process/child_process.h"
#include "profile/profiler.h"
#include "profile/tracer.h"

namespace inflight::profile {

// How a profile crosses the pipe; nothing is stored in this form.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LineStall, line, cause, cycles, blocking, awaited_line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Utilisation, kind, name, busy, busiest, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Capacity, kind, name, capacity, peak, full_cycles)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PathPart, kind, line, wait_line, cycles)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BankConflict, line, accesses, cycles)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Profile, cycles, median_workgroup_cycles, matrix_load,
                                   wave_cycles, issue_cycles, compute_cycles, stalls, line_stalls,
                                   critical_path, bank_conflicts, utilisation, capacities,
                                   units_used, mean_bytes_in_flight, peak_bytes_in_flight, bound)

}  // namespace inflight::profile

namespace inflight::replay {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Timing, profile, margins)

namespace {

using OnOp = std::function<void(WaveIndex, const Op&)>;

class WatchingProfiler final : public profile::Profiler {
 public:
  using Profiler::on;
  using Profiler::Profiler;

  void on(const model::Flight& flight) override {
    Profiler::on(flight);
    if (watch != nullptr) watch->on(flight);
  }

  MarginWatch* watch = nullptr;
};

class TappedStream final : public Stream {
 public:
  TappedStream(std::unique_ptr<Stream> inner, WaveIndex wave, const OnOp& on_op)
      : inner_(std::move(inner)), wave_(wave), on_op_(on_op) {}

  const Op& next() override {
    const Op& op = inner_->next();
    on_op_(wave_, op);
    return op;
  }
  void observe(std::int64_t value) override { inner_->observe(value); }

 private:
  std::unique_ptr<Stream> inner_;
  WaveIndex wave_;
  const OnOp& on_op_;
};

class TappedExecution final : public Execution {
 public:
  TappedExecution(const Program& program, const OnOp& on_op)
      : inner_(program.execute()), on_op_(on_op) {}

  std::vector<std::unique_ptr<Stream>> start(WorkgroupIndex workgroup) override {
    std::vector<std::unique_ptr<Stream>> streams = inner_->start(workgroup);
    auto wave = static_cast<WaveIndex>(workgroup * streams.size());
    for (std::unique_ptr<Stream>& stream : streams) {
      stream = std::make_unique<TappedStream>(std::move(stream), wave++, on_op_);
    }
    return streams;
  }

 private:
  std::unique_ptr<Execution> inner_;
  const OnOp& on_op_;
};

}  // namespace

profile::LineTally watch_timed_pass(const Outcome& outcome, std::uint32_t workgroups,
                                    const std::vector<profile::Timeline*>& timelines,
                                    const model::VcdSink& vcd) {
  const Program& program = *outcome.program;
  const std::uint32_t waves = program.launch().waves;
  profile::Tracer tracer(*outcome.machine, waves, workgroups * waves, timelines);
  profile::LineTally tally(*outcome.machine, program.source().line_count(), waves,
                           workgroups * waves);
  const OnOp on_op = [&](WaveIndex wave, const Op& op) {
    tracer.add(wave, op);
    tally.add(wave, op);
  };
  TappedExecution execution(program, on_op);
  if (outcome.profile) {
    model::simulate(program.launch(), execution, *outcome.machine, tracer,
                    {.observed_units = vcd ? workgroups : 0, .vcd = vcd});
  }
  return tally;
}

std::optional<Timing> run_timed_pass(const Launch& launch, Execution& execution,
                                     const Machine& machine,
                                     const std::function<void(std::uint32_t, Cycle)>& on_progress,
                                     const model::Options& options, MarginWatch* watch) {
  const std::string answer = process::run_in_child([&] {
    WatchingProfiler profiler(launch, machine, on_progress);
    profiler.watch = watch != nullptr && !watch->is_idle() ? watch : nullptr;
    const std::unique_ptr<Execution> watched =
        profiler.watch != nullptr ? watch->watch(execution) : nullptr;
    std::string packed;
    if (!model::simulate(launch, watched ? *watched : execution, machine, profiler, options))
      return packed;
    Timing timing{profiler.finish()};
    if (watched) timing.margins = watch->margins();
    nlohmann::json::to_cbor(timing, packed);
    return packed;
  });
  if (answer.empty()) return std::nullopt;
  return nlohmann::json::from_cbor(answer).get<Timing>();
}

}  // namespace inflight::replay
