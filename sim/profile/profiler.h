#pragma once

#include <boost/container/small_vector.hpp>
#include <functional>
#include <map>
#include <queue>
#include <vector>

#include "config/machine.h"
#include "model/events.h"
#include "op/program.h"
#include "profile/critical_path.h"
#include "profile/profile.h"

namespace inflight::profile {

/// What reports call a stall.
std::string cause_name(const Machine& machine, model::Cause cause, std::uint8_t row);
/// Whether it is a wait of some kind, rather than contention.
constexpr bool is_blocking(model::Cause cause) { return cause <= model::Cause::queue_full; }

/// Sums the model's events into a Profile, in memory that does not grow with the length of the run.
class Profiler : public model::Listener {
 public:
  /// `on_progress` is called now and then with the workgroups that have ended and the cycle.
  Profiler(const Launch& launch, const Machine& machine,
           std::function<void(std::uint32_t, Cycle)> on_progress = {});

  void on(const model::Stall& stall) override;
  void on_issue(const model::Flight& flight) override;
  void on(const model::Flight& flight) override;
  void on(const model::WaveSpan& span) override;
  void on(const model::WorkgroupSpan& span) override;
  void on(const model::Usage& usage) override;
  void on(const model::Residency& residency) override;
  bool accepts_sums() const override { return true; }
  void on_sum(const model::StallSum& sum) override;

  Profile finish();

 private:
  struct Bucket {
    model::Cause cause;
    std::uint8_t row;
    const Site* site;
    const Site* awaited;
    Cycle cycles;
  };
  struct Transfers {
    bool is_copy = false;
    BankConflict conflict;  // its accesses are 0 if the site is no transfer
  };
  struct UnitCopies {
    using Copy = std::pair<Cycle, std::uint64_t>;
    std::priority_queue<Copy, std::vector<Copy>, std::greater<>> by_end;
    std::uint64_t bytes = 0;
  };
  struct Resource {
    std::uint32_t instances = 0;
    double busy_cycles = 0;
    double busiest = 0;
    std::uint64_t bytes = 0;
  };

  void add(const Bucket& stalls);
  void sum_stalls();
  void sum_conflicts();
  /// Null if the site has issued none.
  const Transfers* transfers_at(const Site* site) const;
  void sum_utilisation();
  void sum_capacities();

  const Launch& launch_;
  const Machine& machine_;
  std::function<void(std::uint32_t, Cycle)> on_progress_;
  Profile profile_;
  std::uint64_t stall_count_ = 0;
  std::vector<boost::container::small_vector<Bucket, 2>> buckets_;  // by site
  std::vector<Transfers> transfers_;                                // by site
  CriticalPath path_;
  Cycle barrier_cycles_on_transfers_ = 0;
  std::vector<Cycle> workgroup_cycles_;
  std::vector<UnitCopies> copies_;
  double byte_cycles_ = 0;
  std::vector<model::Fill> counters_;
  std::vector<model::Fill> queues_;
  model::Residency residency_;
  std::map<std::pair<model::Usage::Kind, std::string>, Resource> resources_;
};

}  // namespace inflight::profile
