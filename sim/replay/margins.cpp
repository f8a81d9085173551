#include "replay/margins.h"

#include <algorithm>

#include "check/order/wave_order.h"

namespace inflight::replay {

/// Counts a wave's steps and transfers. Before a watched Op that is no transfer, it reads the
/// clock.
class MarginWatch::WatchedStream final : public Stream {
 public:
  WatchedStream(std::unique_ptr<Stream> inner, WaveIndex wave, MarginWatch& watch)
      : inner_(std::move(inner)), wave_(wave), watch_(watch) {}

  const Op& next() override {
    if (held_ != nullptr) return *std::exchange(held_, nullptr);
    const Op& op = inner_->next();
    const auto* const transfer = std::get_if<Transfer>(&op.action);
    transfers_ += transfer != nullptr && !transfer->extends ? 1 : 0;
    const std::int32_t before = std::exchange(steps_, steps_ + (check::is_step(op) ? 1 : 0));
    for (std::int32_t step = before; step <= steps_; ++step) {
      const auto moment = watch_.moments_.find({wave_, step, op.site->line});
      if (moment == watch_.moments_.end() || std::exchange(moment->second.is_found, true)) continue;
      if (transfer != nullptr) {
        watch_.flights_.emplace(std::pair(wave_, transfers_ - 1), &moment->second);
      } else {
        untimed_.push_back(&moment->second);
      }
    }
    if (untimed_.empty()) return op;
    held_ = &op;
    return probe_ = {.site = op.site, .continues = true, .action = Sleep{.reads_clock = true}};
  }

  void observe(std::int64_t value) override {
    if (held_ == nullptr) return inner_->observe(value);
    const auto now = static_cast<Cycle>(value);
    const auto* const compute = std::get_if<Compute>(&held_->action);
    const Cycle length =
        compute != nullptr ? compute->cycles + watch_.machine_.pipes[compute->pipe].latency : 0;
    for (Times* const times : std::exchange(untimed_, {})) *times = {true, now, now + length};
  }

  const Companions* companions() const override { return inner_->companions(); }

 private:
  std::unique_ptr<Stream> inner_;
  WaveIndex wave_;
  MarginWatch& watch_;
  std::int32_t steps_ = 0;
  std::uint64_t transfers_ = 0;
  Op probe_;
  const Op* held_ = nullptr;  // what follows the probe
  std::vector<Times*> untimed_;
};

class MarginWatch::WatchedExecution final : public Execution {
 public:
  WatchedExecution(Execution& inner, MarginWatch& watch) : inner_(inner), watch_(watch) {}

  std::vector<std::unique_ptr<Stream>> start(WorkgroupIndex workgroup) override {
    std::vector<std::unique_ptr<Stream>> streams = inner_.start(workgroup);
    auto wave = static_cast<WaveIndex>(workgroup * streams.size());
    for (std::unique_ptr<Stream>& stream : streams) {
      const auto moment = watch_.moments_.lower_bound({wave});
      if (moment != watch_.moments_.end() && moment->first.wave == wave)
        stream = std::make_unique<WatchedStream>(std::move(stream), wave, watch_);
      ++wave;
    }
    return streams;
  }

 private:
  Execution& inner_;
  MarginWatch& watch_;
};

MarginWatch::MarginWatch(std::span<const check::Finding> findings, const Launch& launch,
                         const Machine& machine,
                         const std::function<WorkgroupIndex(WorkgroupIndex)>& place_of)
    : machine_(machine) {
  const auto times_of = [&](check::Moment moment) {
    moment.wave = place_of(moment.wave / launch.waves) * launch.waves + moment.wave % launch.waves;
    return &moments_[moment];
  };
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const check::Finding& finding = findings[i];
    // No time makes up for a missing fence.
    if (finding.severity != check::Severity::error || finding.mend.edit == check::Edit::fence)
      continue;
    for (const auto& [earlier, later] : finding.race.occurrences) {
      if (std::max(earlier.wave, later.wave) / launch.waves < launch.all_workgroups())
        races_.push_back({i, &finding.race, times_of(earlier), times_of(later)});
    }
  }
}

std::unique_ptr<Execution> MarginWatch::watch(Execution& inner) {
  return std::make_unique<WatchedExecution>(inner, *this);
}

void MarginWatch::on(const model::Flight& flight) {
  for (auto [entry, end] = flights_.equal_range({flight.wave, flight.number}); entry != end;
       ++entry)
    *entry->second = {true, flight.begin, flight.end, true};
}

std::map<std::size_t, std::int64_t> MarginWatch::margins() const {
  const Cycle shortest_trip =
      machine_.caches.empty() ? machine_.memory.latency : machine_.caches.front().latency;
  std::map<std::size_t, std::int64_t> least;
  for (const auto& [finding, race, earlier, later] : races_) {
    if (!earlier->begin || !later->begin) continue;
    const Cycle end =
        race->hold && earlier->is_transfer ? *earlier->begin + *race->hold : earlier->end;
    const Cycle begin =
        std::min(*later->begin + (race->later_lands ? shortest_trip : 0), later->end);
    const std::int64_t margin = static_cast<std::int64_t>(begin) - static_cast<std::int64_t>(end);
    std::int64_t& kept = least.try_emplace(finding, margin).first->second;
    kept = std::min(kept, margin);
  }
  return least;
}

}  // namespace inflight::replay
