#pragma once

#include <map>
#include <memory>
#include <vector>

#include "config/machine.h"
#include "model/events.h"
#include "profile/timeline.h"

namespace inflight::profile {

/// Passes the first waves' events on to timelines as they happen, in memory that does not grow with
/// the length of the run.
class Tracer final : public model::Listener {
 public:
  Tracer(const Machine& machine, std::uint32_t waves_per_workgroup, WaveIndex shown,
         std::vector<Timeline*> timelines)
      : machine_(machine),
        waves_per_workgroup_(waves_per_workgroup),
        waves_(shown),
        timelines_(std::move(timelines)) {}

  /// Must hear of each Op before the events that it causes.
  void add(WaveIndex index, const Op& op);

  void on(const model::Stall& stall) override;
  void on_issue(const model::Flight& flight) override;
  void on(const model::Flight& flight) override;
  void on(const model::WaveSpan& span) override;
  void on(const model::WorkgroupSpan& /*span*/) override {}
  void on(const model::Usage& /*usage*/) override {}
  void on(const model::Residency& /*residency*/) override {}

 private:
  /// What a counter counts as one: a flight, or a group of them.
  struct Counted {
    std::string_view counter;
    Timeline::Span span;
    std::uint32_t weight = 0;  // 0 until it has raised the counter
    std::uint32_t in_flight = 0;
  };
  struct Issued {
    std::shared_ptr<Counted> counted;
    std::optional<unsigned> lane;  // if it is drawn
  };
  struct Level {
    std::map<Cycle, std::uint32_t> falls;
    std::uint32_t value = 0;
    Cycle changed = 0;
    std::shared_ptr<Counted> open_group;
  };
  struct Wave {
    std::uint8_t weight = 0;  // of its latest transfer
    bool is_drawn = false;    // likewise
    std::vector<Cycle> lane_ends;
    std::map<std::string_view, Level> levels;
    std::map<std::uint64_t, Issued> issued;
  };

  template <typename Item>
  void tell(const Item& item) const {
    for (Timeline* const timeline : timelines_) timeline->add(item);
  }
  std::shared_ptr<Counted> count(const model::Flight& flight);
  void draw(const model::Flight& flight, unsigned lane);
  void raise(Counted& counted, std::uint32_t weight);
  void plan_fall(const Counted& counted);
  void lower(WaveIndex wave, std::string_view counter, Cycle until);
  const Timeline::Flight* awaited_by(const model::Stall& stall) const;

  const Machine& machine_;
  std::uint32_t waves_per_workgroup_;
  std::vector<Wave> waves_;
  std::vector<Timeline*> timelines_;
  /// The latest flights from each site of each workgroup, by their end.
  std::map<std::pair<WorkgroupIndex, const Site*>, std::multimap<Cycle, Timeline::Flight>> recent_;
};

}  // namespace inflight::profile
