#pragma once

#include <set>
#include <string>

#include "profile/timeline.h"
#include "replay/outcome.h"
#include "text/output_file.h"

namespace inflight::report {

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

}  // namespace inflight::report
