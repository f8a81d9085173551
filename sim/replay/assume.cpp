#include "replay/assume.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "check/findings/kinds.h"
#include "text/strings.h"

namespace inflight::replay {
namespace {

/// Options with a gap for a value, such as "--arg 5={}".
using Keys = std::vector<std::string>;
using Values = std::map<std::string, std::int64_t>;

/// What one short run showed.
struct ShortRun {
  struct Place {
    SpaceId space{};
    Address base = 0;
    Keys open;  ///< What its address depends on.
  };
  /// In order of weight.
  struct Progress {
    bool ends = false;
    /// The code behind a deadlock never runs, which must not count against the values that show it.
    bool deadlocks = false;
    std::uint64_t coverage = 0;
    /// No error is beyond waits, as when a stride that is too small makes waves' outputs overlap.
    bool is_plausible = false;

    auto operator<=>(const Progress&) const = default;
  };

  Progress progress;
  /// What stopped the first wave that gave up.
  Keys steering;
  /// The first on-chip access of each line.
  std::map<unsigned, Place> places;
  /// The lines whose unknown address could conflict with another, in pairs.
  std::vector<unsigned> doubtful;
  /// For each line that copies from an unknown global address, what that depends on.
  std::map<unsigned, Keys> open_sources;
  /// The lines that race with themselves, by writing the same bytes in several waves.
  std::set<unsigned> repeated_writes;
  bool waves_meet = false;
  bool has_errors = false;

  /// Returns whether the line has its place now.
  bool add_place(unsigned line, const Transfer& transfer, const Program& program) {
    if (places.contains(line)) return true;
    if (transfer.source.space == SpaceId::global && transfer.is_copy()) {
      open_sources[line] = program.options_for(transfer.source.unknown);
    }
    for (const Footprint& bytes : {transfer.source, transfer.destination}) {
      if (bytes.empty() || bytes.space == SpaceId::global) continue;
      places[line] = {bytes.space, bytes.base, program.options_for(bytes.unknown)};
    }
    return places.contains(line);
  }

  void add_findings(const std::vector<check::Finding>& findings) {
    using namespace check::kind;
    progress.ends = std::ranges::count(findings, kEndlessLoop, &check::Finding::kind) == 0;
    has_errors =
        std::ranges::count(findings, check::Severity::error, &check::Finding::severity) > 0;
    progress.deadlocks = std::ranges::count(findings, kDeadlock, &check::Finding::kind) > 0;
    progress.is_plausible = std::ranges::none_of(findings, &check::Finding::is_beyond_waits);
    for (const check::Finding& finding : findings) {
      const std::vector<unsigned> lines = finding.lines();
      if (finding.kind == kUnknownAddress)
        doubtful.insert(doubtful.end(), {lines.front(), lines.back()});
      if (finding.kind == kWriteAfterWrite && finding.is_beyond_waits() &&
          std::ranges::count(lines, finding.line) > 1) {
        repeated_writes.insert(finding.line);
      }
    }
  }
};

class Assumer {
 public:
  explicit Assumer(const Outcome& outcome) : outcome_(outcome), machine_(*outcome.chip) {}

  std::vector<Assumption> choose() {
    for (std::size_t known = SIZE_MAX; std::exchange(known, chosen_.size()) != chosen_.size();) {
      const ShortRun run = attempt(chosen_);
      const auto doubtful = std::ranges::find_if(run.doubtful, [&](unsigned line) {
        return run.places.contains(line) && !run.places.at(line).open.empty();
      });
      if (!run.steering.empty()) {
        steer(run.steering);
      } else if (doubtful != run.doubtful.end()) {
        note_doubts(run);
        locate(*doubtful, run.places.at(*doubtful));
      } else if (!run.progress.is_plausible && !reveal_sources(run)) {
        narrow_block(run);
      }
    }
    if (!attempt(chosen_).has_errors) drop_hiding_addresses();
    std::vector<Assumption> assumptions;
    for (const auto& [key, value] : chosen_)
      assumptions.push_back({option_from(key, value), steers_.contains(key)});
    return assumptions;
  }

 private:
  static constexpr std::uint64_t kTrialInstructions = 1 << 17;
  static constexpr std::uint64_t kEnoughTrips = 4;
  /// In order of preference.
  static constexpr std::int64_t kCandidates[] = {4, 8, 64, 256, 1024, 1, 0};
  static constexpr std::size_t kMostTunedSingly = 6;
  static constexpr std::uint64_t kRegions = 16;

  struct Seen {
    std::uint64_t runs = 0;
    bool is_placed = false;
  };

  /// Values that the front end refuses make no progress.
  ShortRun attempt(const Values& values) {
    std::vector<launch::Option> options;
    for (const auto& [key, value] : values) options.push_back(option_from(key, value));
    try {
      latest_ = outcome_.bind(launch::with_options(outcome_.options, options));
      return watch(*latest_);
    } catch (const InputError&) {
      return {};
    }
  }

  ShortRun watch(const Program& program) const {
    ShortRun run;
    std::vector<Seen> seen;  // by site
    check::Options options{.instruction_limit = kTrialInstructions};
    options.on_op = [&](WaveIndex wave, const Op& op) {
      if (op.site->id >= seen.size()) seen.resize(op.site->id + 1);
      Seen& site = seen[op.site->id];
      if (wave == 0 && !op.continues && ++site.runs <= kEnoughTrips) ++run.progress.coverage;
      if (const auto* stop = std::get_if<GiveUp>(&op.action); stop && run.steering.empty()) {
        run.steering = program.options_for(stop->unknown);
      }
      run.waves_meet |= std::holds_alternative<Arrive>(op.action);
      if (const auto* transfer = std::get_if<Transfer>(&op.action); transfer && !site.is_placed) {
        site.is_placed = run.add_place(op.site->line, *transfer, program);
      }
    };
    const Machine machine = program.launch().on_coprocessor ? machine_.as_coprocessor() : machine_;
    run.add_findings(check::check(program, machine, options).findings);
    return run;
  }

  Values with(const Keys& keys, std::int64_t value) const {
    Values values = chosen_;
    for (const std::string& key : keys) values[key] = value;
    return values;
  }

  /// How far values lead once the inputs that they run into have values too. Otherwise a size that
  /// skips a loop would beat one that enters it and there needs another input.
  ShortRun::Progress progress_with(Values values) {
    for (;;) {
      const ShortRun run = attempt(values);
      const std::size_t known = values.size();
      for (const std::string& key : run.steering) values.try_emplace(key, kCandidates[0]);
      if (values.size() == known) return run.progress;
    }
  }

  /// Tries each candidate for the new keys at once, and then for each key singly. That takes in the
  /// earlier ones, whose effect may have lain beyond the point where the code stopped.
  void steer(const Keys& keys) {
    steers_.insert(keys.begin(), keys.end());
    chosen_ = with(keys, kCandidates[0]);
    ShortRun::Progress best = progress_with(chosen_);
    const auto tune = [&](const Keys& some) {
      for (const std::int64_t candidate : kCandidates) {
        Values values = with(some, candidate);
        if (values == chosen_) continue;
        const ShortRun::Progress progress = progress_with(values);
        if (progress <= best) continue;
        best = progress;
        chosen_ = std::move(values);
      }
    };
    tune(keys);
    if (keys.size() > kMostTunedSingly) return;
    steering_.insert(steering_.end(), keys.begin(), keys.end());
    if (steering_.size() == 1) return;
    for (const std::string& key : steering_) tune({key});
  }

  void note_doubts(const ShortRun& run) {
    for (std::size_t i = 0; i < run.doubtful.size(); i += 2) {
      Keys& keys = doubts_[{run.doubtful[i], run.doubtful[i + 1]}];
      for (const unsigned line : {run.doubtful[i], run.doubtful[i + 1]}) {
        if (run.places.contains(line))
          std::ranges::copy(run.places.at(line).open, std::back_inserter(keys));
      }
    }
  }

  /// Addresses settle a doubt only if no other values would bring its two accesses any closer.
  void drop_hiding_addresses() {
    const auto distance = [&](const Values& values,
                              std::pair<unsigned, unsigned> lines) -> std::optional<Address> {
      const ShortRun run = attempt(values);
      const auto is_placed = [&](unsigned line) {
        return run.places.contains(line) && run.places.at(line).open.empty();
      };
      if (!is_placed(lines.first) || !is_placed(lines.second)) return std::nullopt;
      return run.places.at(lines.first).base - run.places.at(lines.second).base;
    };
    constexpr std::int64_t kNudge = 16;
    Keys hiding;
    for (const auto& [pair, keys] : doubts_) {
      const auto parts = [&, lines = pair,
                          usual = distance(chosen_, pair)](const std::string& key) {
        return chosen_.contains(key) && !steers_.contains(key) &&
               (!usual || distance(with({key}, chosen_.at(key) + kNudge), lines) != usual);
      };
      std::ranges::copy_if(keys, std::back_inserter(hiding), parts);
    }
    for (const std::string& key : hiding) chosen_.erase(key);
  }

  /// A base is an input that moves the address by just as much as it changes. Regions start in the
  /// middle of the space, away from static allocations and from its end.
  void locate(unsigned line, const ShortRun::Place& place) {
    const auto address_with = [&](const Values& values) -> std::optional<Address> {
      const ShortRun run = attempt(values);
      const auto found = run.places.find(line);
      return found == run.places.end() ? std::nullopt : std::optional(found->second.base);
    };
    const std::uint64_t size = machine_.spaces[place.space].size;
    const Address region = size / kRegions * ((kRegions / 2 + regions_used_) % kRegions);
    chosen_ = with(place.open, 0);
    const std::optional<Address> unmoved = address_with(chosen_);
    if (unmoved && *unmoved >= size / 2) return;  // it has a base already
    for (const std::string& key : place.open) {
      Values moved = with({key}, static_cast<std::int64_t>(region));
      const std::optional<Address> address = address_with(moved);
      // With a negative offset from a base of zero, the access fell outside the space.
      if (!address || (unmoved && *address != *unmoved + region)) continue;
      chosen_ = std::move(moved);
      ++regions_used_;
      return;
    }
  }

  /// Waves may copy to the same place if they copy the same bytes, and only known addresses can
  /// show that. Zero is no candidate, as it would make any two sources the same.
  bool reveal_sources(const ShortRun& run) {
    for (const unsigned line : run.repeated_writes) {
      const auto source = run.open_sources.find(line);
      if (source == run.open_sources.end() || source->second.empty()) continue;
      for (const std::int64_t candidate : kCandidates) {
        Values values = with(source->second, candidate);
        if (candidate == 0 || values == chosen_) continue;
        const ShortRun revealed = attempt(values);
        if (revealed.progress < run.progress || revealed.repeated_writes.contains(line)) continue;
        chosen_ = std::move(values);
        return true;
      }
    }
    return false;
  }

  /// A kernel may allow a large block and be written for a small one. The signs are that its waves
  /// never meet, and that they repeat one another's stores or run out of the regions given them.
  void narrow_block(const ShortRun& run) {
    if (outcome_.options.block || run.waves_meet) return;
    if (run.repeated_writes.empty() && regions_used_ == 0) return;
    Values values = with({"--block {}"}, machine_.unit.wave_size);
    if (attempt(values).progress.is_plausible) chosen_ = std::move(values);
  }

  const Outcome& outcome_;
  const Machine& machine_;

  /// While one program lives, the next can share its decoded instructions.
  std::shared_ptr<const Program> latest_;
  Values chosen_;
  Keys steering_;
  std::set<std::string> steers_;
  /// Two lines whose accesses could conflict, and what their addresses depend on.
  std::map<std::pair<unsigned, unsigned>, Keys> doubts_;
  std::uint64_t regions_used_ = 0;
};

}  // namespace

std::vector<Assumption> assume_inputs(const Outcome& outcome) { return Assumer(outcome).choose(); }

launch::Option option_from(const std::string& key, std::int64_t value) {
  const std::string text = fmt::format(fmt::runtime(key), value);
  return {text.substr(0, text.find(' ')), text.substr(text.find(' ') + 1)};
}

}  // namespace inflight::replay
