#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "check/result.h"
#include "config/machine.h"
#include "model/events.h"
#include "op/program.h"

namespace inflight::replay {

/// Times the two accesses of each race as the model runs.
class MarginWatch {
 public:
  /// `place_of` gives the workgroup that stands for another in the timed pass.
  MarginWatch(std::span<const check::Finding> findings, const Launch& launch,
              const Machine& machine,
              const std::function<WorkgroupIndex(WorkgroupIndex)>& place_of);

  bool is_idle() const { return races_.empty(); }
  /// The same Ops, at the same times. `inner` and the watch must outlive it.
  std::unique_ptr<Execution> watch(Execution& inner);
  void on(const model::Flight& flight);
  /// By the finding's index, once the run is over.
  std::map<std::size_t, std::int64_t> margins() const;

 private:
  class WatchedStream;
  class WatchedExecution;

  struct Times {
    bool is_found = false;
    std::optional<Cycle> begin = std::nullopt;
    Cycle end = 0;
    bool is_transfer = false;
  };
  struct Watched {
    std::size_t finding = 0;
    const check::Race* race = nullptr;
    const Times* earlier = nullptr;
    const Times* later = nullptr;
  };

  const Machine& machine_;
  std::map<check::Moment, Times> moments_;
  std::vector<Watched> races_;
  /// By wave and number.
  std::multimap<std::pair<WaveIndex, std::uint64_t>, Times*> flights_;
};

}  // namespace inflight::replay
