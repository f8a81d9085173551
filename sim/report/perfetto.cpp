#include "report/formats.h"

#include <fmt/core.h>
#include <set>

#include "report/json.h"
#include "report/style.h"

namespace inflight::report {
namespace {

constexpr unsigned kRowsPerWave = 1 << 17;  // more than any queue holds

std::string microseconds(Cycle cycles) {
  return fmt::format("{}.{:03}", cycles / 1000, cycles % 1000);
}

/// Streams a timeline in the Trace Event format, with a nanosecond for a cycle. A workgroup is a
/// process; each wave is a thread, and so is each of its lanes of flights.
class PerfettoWriter final : public profile::Timeline {
 public:
  PerfettoWriter(const replay::Outcome& outcome, std::uint32_t shown_workgroups, OutputFile& file);

  void add_wave(const Span& life) override;
  void add(const Flight& flight) override;
  void add(const Stall& stall) override;
  void add(const Count& count) override;
  void finish();

 private:
  std::string process_of(WaveIndex wave) const;
  /// Names the track at its first use. Row 0 is the wave's own, and the lanes follow.
  std::string track_of(WaveIndex wave, unsigned row);
  void slice(const Span& span, unsigned row, std::string_view category, std::string_view name,
             const std::string& arguments);
  std::string about_line(unsigned line) const;

  const Program& program_;
  OutputFile& file_;
  std::set<std::pair<WaveIndex, unsigned>> tracks_;
  std::uint64_t flows_ = 0;
};

PerfettoWriter::PerfettoWriter(const replay::Outcome& outcome, std::uint32_t shown_workgroups,
                               OutputFile& file)
    : program_(*outcome.program), file_(file) {
  const Launch& launch = program_.launch();
  file_.write(
      fmt::format(R"({{"displayTimeUnit":"ns","otherData":{{"schema":1,"kernel":{},"config":{},)"
                  R"("workgroups":{},"shown_workgroups":{}}},"traceEvents":[)",
                  compact(launch.kernel), compact(outcome.machine->name), launch.all_workgroups(),
                  shown_workgroups));
  for (WorkgroupIndex i = 0; i < shown_workgroups; ++i) {
    file_.write(
        fmt::format(R"({}{{"ph":"M",{},"name":"process_name","args":{{"name":{}}}}})",
                    i == 0 ? "\n" : ",\n", process_of(i * launch.waves),
                    compact(fmt::format("workgroup {} of {}", i, printable(launch.kernel)))));
  }
}

void PerfettoWriter::add_wave(const Span& life) { slice(life, 0, "wave", "running", ""); }

void PerfettoWriter::add(const Flight& flight) {
  slice(flight, flight.lane + 1, "flight", flight.mnemonic,
        fmt::format(R"({},"bytes":{})", about_line(flight.line), flight.bytes));
}

void PerfettoWriter::add(const Stall& stall) {
  slice(stall, 0, "stall", stall.cause, about_line(stall.line));
  if (stall.awaited == nullptr) return;
  const auto flow_end = [&](std::string_view phase, const std::string& track, Cycle time) {
    file_.write(
        fmt::format(",\n"
                    R"({{{},{},"ts":{},"id":{},"cat":"guard","name":"awaited"}})",
                    phase, track, microseconds(time), flows_));
  };
  ++flows_;
  flow_end(R"("ph":"s")", track_of(stall.awaited->wave, stall.awaited->lane + 1),
           stall.awaited->begin);
  flow_end(R"("ph":"f","bp":"e")", track_of(stall.wave, 0), stall.end - 1);
}

void PerfettoWriter::add(const Count& count) {
  file_.write(
      fmt::format(",\n"
                  R"({{"ph":"C",{},"ts":{},"name":"wave {}","args":{{{}:{}}}}})",
                  process_of(count.wave), microseconds(count.time),
                  count.wave % program_.launch().waves, compact(count.counter), count.value));
}

void PerfettoWriter::finish() {
  file_.write("\n]}\n");
  file_.flush();
}

std::string PerfettoWriter::process_of(WaveIndex wave) const {
  return fmt::format(R"("pid":{})", wave / program_.launch().waves + 1);
}

std::string PerfettoWriter::track_of(WaveIndex wave, unsigned row) {
  const std::uint64_t thread = (wave + std::uint64_t{1}) * kRowsPerWave + row;
  std::string track = fmt::format(R"({},"tid":{})", process_of(wave), thread);
  if (tracks_.emplace(wave, row).second) {
    file_.write(
        fmt::format(",\n"
                    R"({{"ph":"M",{},"name":"thread_name","args":{{"name":"wave {}{}"}}}})",
                    track, wave % program_.launch().waves, row == 0 ? "" : " in flight"));
  }
  return track;
}

void PerfettoWriter::slice(const Span& span, unsigned row, std::string_view category,
                           std::string_view name, const std::string& arguments) {
  const std::string track = track_of(span.wave, row);
  file_.write(
      fmt::format(",\n"
                  R"({{"ph":"X",{},"ts":{},"dur":{},"cat":"{}","name":{},"args":{{{}}}}})",
                  track, microseconds(span.begin), microseconds(span.end - span.begin), category,
                  compact(name), arguments));
}

std::string PerfettoWriter::about_line(unsigned line) const {
  const std::string origin = program_.origin(line);
  return fmt::format(R"("line":{}{})", line,
                     origin.empty() ? "" : R"(,"origin":)" + compact(origin));
}

}  // namespace

Picture perfetto(const replay::SetOutcome& outcomes, std::uint32_t shown_workgroups,
                 OutputFile& file) {
  const auto writer = std::make_shared<PerfettoWriter>(outcomes.whole, shown_workgroups, file);
  return {writer, [writer](const profile::LineTally& /*tally*/) { writer->finish(); }};
}

}  // namespace inflight::report
