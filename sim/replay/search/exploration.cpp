#include "replay/search/exploration.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include "check/findings/kinds.h"
#include "launch/option_values.h"
#include "replay/search/witness.h"
#include "tape/tape.h"
#include "text/error.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::replay {
namespace {

using check::Verdict;

constexpr std::string_view kRunsOn = "with some values this loop runs very long, or for ever";

const check::Finding* endless_loop(const check::Result& result) {
  const auto found =
      std::ranges::find(result.findings, check::kind::kEndlessLoop, &check::Finding::kind);
  return found == result.findings.end() ? nullptr : &*found;
}

bool has_errors(const check::Result& result) { return result.verdict > Verdict::incomplete; }

std::vector<std::string> words_of(std::span<const launch::Option> options) {
  std::vector<std::string> words;
  for (const launch::Option& option : options)
    words.insert(words.end(), {option.flag, option.value});
  return words;
}

std::vector<launch::Option> ends_of(std::span<const Range> ranges, std::int64_t Range::* end) {
  std::vector<launch::Option> options;
  for (const Range& range : ranges)
    options.push_back({range.flag, fmt::format("{}={}", range.key, range.*end)});
  return options;
}

class Exploration {
 public:
  Exploration(Outcome& outcome, const check::Options& options)
      : outcome_(outcome), first_(outcome.result), options_(options), launch_(outcome.options) {
    for (const Range& range : launch_.ranges) varied_.push_back({range, range.least});
    for (const auto& [option, steers] : outcome.assumptions) {
      // One value for a whole buffer is no more than a start, so the search leaves it open.
      if (option.flag == "--data") {
        launch_.data.erase(option.value.substr(0, option.value.find('=')));
        leaves_data_open_ = true;
      } else if (const auto range =
                     steers ? range_around(outcome, launch_, option) : std::nullopt) {
        varied_.push_back(*range);
      } else {
        fixed_.push_back(option);
      }
    }
  }

  void run(Purpose purpose) {
    const check::Doubts& doubts = first_.doubts;
    if (has_errors(first_) && !doubts.has_guessed && doubts.compared_lines.empty())
      return give_witness(starting_values());
    const bool is_endless = endless_loop(first_) != nullptr;
    if ((!doubts.any() && varied_.empty() && !leaves_data_open_) ||
        (is_endless && !doubts.has_guessed))
      return;

    budget_ = total_budget_ = static_cast<std::int64_t>(
        options_.search_budget != 0
            ? options_.search_budget
            : std::max(kUsualBudget, is_endless ? 0 : 2 * first_.instructions));
    if (sift_compared_writes()) return;
    if (first_.verdict == Verdict::clean && launch_.grid_formulas.empty()) choose_examples();
    std::optional<Fault> fault = search(varied_);
    if (!fault && !launch_.ranges.empty()) fault = replay_largest();
    if (fault) return adopt(smallest(std::move(*fault)));
    if (!keep_unguessed_errors()) conclude(purpose);
  }

 private:
  static constexpr std::uint64_t kUsualBudget = 30'000'000;
  /// A replay that is only meant to be long gets one part in this many of the budget.
  static constexpr std::int64_t kShareOfLongReplay = 15;

  std::vector<launch::Option> starting_values() const {
    std::vector<launch::Option> options = ends_of(launch_.ranges, &Range::least);
    for (const Assumption& assumption : outcome_.assumptions) options.push_back(assumption.option);
    return options;
  }

  /// The first replay has checked every workgroup, and most of them do what others do.
  void choose_examples() {
    const std::uint32_t workgroups = outcome_.program->launch().all_workgroups();
    if (first_.doubts.examples.empty() || workgroups <= 4) return;
    options_.only = first_.doubts.examples;
    options_.only.insert({1, workgroups - 1});
  }

  /// Compares writes that may be equal in the workgroups that first showed them. If any error is
  /// then left, the verdict is settled, and the slow replay of the whole launch is not needed.
  bool sift_compared_writes() {
    constexpr std::uint32_t kFewWorkgroups = 16;
    const Launch& launch = outcome_.program->launch();
    const auto is_compared = [&](const check::Finding& finding) {
      return first_.doubts.compared_lines.contains(finding.line);
    };
    if (first_.doubts.has_guessed || first_.doubts.examples.empty() || !has_errors(first_) ||
        !varied_.empty() || leaves_data_open_ || launch.all_workgroups() <= kFewWorkgroups)
      return false;

    check::Options options = options_for_search();
    options.only = {0};
    for (const check::Finding& finding : first_.findings) {
      if (!is_compared(finding)) continue;
      if (finding.race.occurrences.empty()) return false;
      const auto [earlier, later] = finding.race.occurrences.front();
      options.only.insert({earlier.wave / launch.waves, later.wave / launch.waves});
    }
    const check::Result compared =
        Searcher(outcome_, launch_, std::move(options), {}, budget_).replay();
    if (!compared.finished || compared.doubts.has_guessed) return false;
    std::vector<check::Finding> findings = first_.findings;
    std::erase_if(findings, [&](const check::Finding& finding) {
      return is_compared(finding) && std::ranges::count(compared.findings, finding.line_pair(),
                                                        &check::Finding::line_pair) == 0;
    });
    if (std::ranges::count(findings, check::Severity::error, &check::Finding::severity) == 0)
      return false;
    check::revise(outcome_.result, std::move(findings), options_);
    give_witness(starting_values());
    return true;
  }

  /// Some values make a loop endless, and one such replay should not take the whole budget.
  check::Options options_for_search() const {
    check::Options options = options_;
    options.instruction_limit = std::min<std::uint64_t>(
        options.instruction_limit, total_budget_ / 100 + 16 * first_.instructions);
    return options;
  }

  std::optional<Fault> search(std::span<const Varied> varied) {
    Searcher searcher(outcome_, launch_, options_for_search(), varied, budget_);
    explore::Search& search = searcher.search();
    do {
      if (std::optional<Fault> fault = replay(searcher)) return fault;
    } while (search.advance());

    if (search.shortfall()) note_unexplored(search.shortfall()->line, search.shortfall()->reason);
    const bool leaves_code_out =
        merged_ && !std::ranges::all_of(merged_->waypoints, &Waypoint::reached);
    if (!search.has_loop_on_data || !leaves_code_out || budget_ < 0) return std::nullopt;
    search.lengthen();
    budget_ = std::min(budget_, total_budget_ / kShareOfLongReplay);
    return replay(searcher);
  }

  std::optional<Fault> replay(Searcher& searcher) {
    check::Result result;
    try {
      result = searcher.replay();
    } catch (const InputError& error) {
      if (!launch_.ranges.empty())
        throw InputError(error.where(), fmt::format("{} (with {})", error.cause(),
                                                    join(words_of(searcher.values()), " ")));
      note_unexplored(error.where().line, "some values are refused: " + error.cause());
      return std::nullopt;
    }
    explore::Search& search = searcher.search();
    spdlog::debug("replay {} is {} after {} instructions; {} to try: {}", ++replays_,
                  name_of(result.verdict), result.instructions,
                  counted(search.open_turns(), "turn"), join(words_of(searcher.values()), " "));
    if (options_.on_search) options_.on_search(replays_, search.open_turns());

    if (has_errors(result)) {
      if (std::optional<Fault> fault = confirm(outcome_, searcher, result, options_)) return fault;
      note_unexplored(result.findings.front().line,
                      "no options could be found that confirm this, which the search came upon: " +
                          result.findings.front().message);
    } else if (const check::Finding* const loop = endless_loop(result)) {
      if (!search.is_spare()) search.fall_short(loop->line, std::string(kRunsOn));
      budget_ /= 64;
    } else if (search.is_spent()) {
      if (!search.is_spare()) search.fall_short(0, std::string(explore::kBudgetSpent));
    } else if (!search.is_long() || result.verdict == Verdict::clean) {
      merge(std::move(result), searcher);
    }
    return std::nullopt;
  }

  void merge(check::Result result, Searcher& searcher) {
    for (check::Finding& finding : result.findings) {
      if (finding.severity == check::Severity::incomplete)
        finding.witness = words_of(searcher.values());
    }
    if (result.finished && !clean_path_) {
      clean_path_ = searcher.values();
      std::ranges::move(sides_taken(searcher), std::back_inserter(*clean_path_));
    }
    merged_ ? check::add_replay(*merged_, result) : void(merged_ = std::move(result));
  }

  void note_unexplored(unsigned line, const std::string& reason) {
    const std::string remedy =
        reason == explore::kBudgetSpent || reason == kRunsOn

            ? fmt::format("give more inputs, a smaller launch, or a --search-budget above {}",
                          total_budget_)
            : "give the inputs behind it, or a narrower range";
    if (!unexplored_)
      unexplored_ = {check::Severity::incomplete, std::string(check::kind::kUnexplored), line,
                     remedy + ": " + reason};
  }

  /// What a loop's own counter decides shows only in a long run.
  std::optional<Fault> replay_largest() {
    const std::vector<launch::Option> largest = ends_of(launch_.ranges, &Range::most);
    const LaunchOptions launch = launch::with_options(launch_, largest);
    const std::shared_ptr<const Program> program = outcome_.bind(launch);
    check::Options options = options_;
    options.tape = nullptr;
    const std::uint32_t workgroups = program->launch().all_workgroups();
    if (!first_.doubts.examples.empty() && workgroups > 4)
      options.only = {0, 1, workgroups - 2, workgroups - 1};
    options.instruction_limit =
        std::min<std::uint64_t>(options.instruction_limit, total_budget_ / kShareOfLongReplay);

    check::Result result = check::check(*program, *outcome_.machine, options);
    if (result.doubts.has_guessed || !result.doubts.compared_lines.empty()) return std::nullopt;
    if (has_errors(result)) return Fault{std::move(result), largest, launch};
    if (merged_ && result.verdict == Verdict::clean) check::add_replay(*merged_, result);
    return std::nullopt;
  }

  /// Searches again below the value that failed, for each range in turn.
  Fault smallest(Fault fault) {
    std::vector<Varied> varied = varied_;
    for (std::size_t i = 0; i < launch_.ranges.size(); ++i) {
      Range& range = varied[i].range;
      const auto position = [&] {
        return (*parse_integer(launch::parse_assignment(fault.witness[i].value).second) -
                range.least) /
               range.step;
      };
      // The search tries small values first, so what it finds is mostly the smallest already.
      for (std::int64_t clean = 0, round = 0; clean < position() && budget_ > 0; ++round) {
        const std::int64_t last = round < 2 ? position() - 1 : (clean + position() - 1) / 2;
        range.most = range.at(last);
        std::optional<Fault> smaller = search(varied);
        smaller ? void(fault = std::move(*smaller)) : void(clean = last + 1);
      }
      range.least = range.most = varied[i].start = range.at(position());
    }
    return fault;
  }

  void adopt(Fault fault) {
    if (!fault.witness.empty()) rebind(std::move(fault.launch));
    if (!options_.only.empty()) fault.result.instructions = first_.instructions;
    outcome_.result = std::move(fault.result);
    fault.witness.insert(fault.witness.begin(), fixed_.begin(), fixed_.end());
    give_witness(fault.witness);
  }

  void rebind(LaunchOptions launch) {
    outcome_.program = outcome_.bind(launch);
    outcome_.options = std::move(launch);
    if (options_.tape != nullptr) options_.tape->give_up();
  }

  void give_witness(std::span<const launch::Option> witness) {
    for (check::Finding& finding : outcome_.result.findings) {
      if (finding.severity == check::Severity::error) finding.witness = words_of(witness);
    }
  }

  /// These stand even if the search could not confirm them.
  bool keep_unguessed_errors() {
    std::vector<check::Finding> errors;
    std::ranges::copy_if(
        first_.findings, std::back_inserter(errors), [&](const check::Finding& finding) {
          return finding.precedes_guesses && finding.severity == check::Severity::error &&
                 !first_.doubts.compared_lines.contains(finding.line);
        });
    if (errors.empty()) return false;
    check::revise(outcome_.result, std::move(errors), options_);
    give_witness(starting_values());
    return true;
  }

  void conclude(Purpose purpose) {
    check::Result result = merged_.value_or(first_);
    std::vector<check::Finding> findings =
        merged_ ? result.findings : std::vector<check::Finding>();
    const bool is_open =
        std::ranges::count(findings, check::Severity::incomplete, &check::Finding::severity) > 0;
    if (!clean_path_ && !is_open)
      note_unexplored(0, "every path that was tried ends in a failed assertion");
    // What the first replay lacked is what the user can best give.
    if (first_.verdict == Verdict::incomplete &&
        (is_open || unexplored_ || (purpose == Purpose::replay && !first_.finished)))
      return;

    if (unexplored_) findings.push_back(*unexplored_);
    if (first_.verdict == Verdict::clean) {
      result = first_;
      result.findings = std::move(findings);
      check::add_replay(result, first_);
      if (merged_) check::add_replay(result, *merged_);
      findings = result.findings;
    } else if (first_.doubts.has_guessed && has_errors(first_) && clean_path_) {
      // The guesses contradicted one another.
      rebind(launch::with_options(launch_, *clean_path_));
    }
    result.finished = first_.verdict == Verdict::clean ? first_.finished : clean_path_.has_value();
    result.instructions = first_.instructions;
    result.doubts.compared_lines = first_.doubts.compared_lines;
    result.assumptions = first_.assumptions;
    check::revise(result, std::move(findings), options_);
    outcome_.result = std::move(result);
  }

  Outcome& outcome_;
  const check::Result first_;
  check::Options options_;
  LaunchOptions launch_;
  std::vector<Varied> varied_;
  /// What `--assume` chose, and the search does not vary.
  std::vector<launch::Option> fixed_;
  bool leaves_data_open_ = false;
  std::int64_t total_budget_ = 0;
  std::int64_t budget_ = 0;
  std::size_t replays_ = 0;

  std::optional<check::Result> merged_;
  /// The options of the first replay that ran to its end.
  std::optional<std::vector<launch::Option>> clean_path_;
  std::optional<check::Finding> unexplored_;
};

}  // namespace

void explore_paths(Outcome& outcome, const check::Options& options, Purpose purpose) {
  if (outcome.result.doubts.any() || !outcome.options.ranges.empty() ||
      !outcome.assumptions.empty())
    Exploration(outcome, options).run(purpose);
}

}  // namespace inflight::replay
