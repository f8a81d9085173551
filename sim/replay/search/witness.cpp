#include "replay/search/witness.h"

#include <fmt/format.h>
#include "check/findings/kinds.h"
#include "launch/option_values.h"
#include "text/error.h"

namespace inflight::replay {
namespace {

/// Words that the replay did not depend on are 0.
std::optional<std::vector<launch::Option>> words_read(Searcher& searcher) {
  constexpr std::uint64_t kMostWords = 1 << 20;
  std::vector<launch::Option> options;
  std::map<std::string, std::vector<std::int32_t>> data;
  for (const auto& [address, value] : searcher.search().words()) {
    const std::optional<WordOption> place = searcher.program().option_for(address);
    if (!place || place->index >= kMostWords) return std::nullopt;
    if (place->flag != "--data") {
      options.push_back({place->flag, fmt::format("{}={}", place->key, value)});
      continue;
    }
    const auto given = searcher.launch().data.find(place->key);
    std::vector<std::int32_t>& words =
        data.try_emplace(place->key, given != searcher.launch().data.end()
                                         ? given->second
                                         : std::vector<std::int32_t>())
            .first->second;
    words.resize(std::max<std::size_t>(words.size(), place->index + 1));
    words[place->index] = value;
  }
  for (const auto& [key, words] : data)
    options.push_back({"--data", key + "=" + launch::spell_data(words)});
  return options;
}

class Confirmation {
 public:
  Confirmation(const Outcome& outcome, Searcher& searcher, const check::Result& found,
               check::Options options)
      : outcome_(outcome), searcher_(searcher), found_(found), options_(std::move(options)) {
    options_.tape = nullptr;
  }

  Fault fault_with(const std::vector<launch::Option>& more) const {
    Fault fault{found_, searcher_.values(), {}};
    fault.witness.insert(fault.witness.end(), more.begin(), more.end());
    fault.launch = launch::with_options(searcher_.launch(), fault.witness);
    return fault;
  }

  std::optional<Fault> attempt(const std::vector<launch::Option>& more) const try {
    Fault fault = fault_with(more);
    fault.result = replay(fault.launch);
    // Whatever it still guesses may bring findings of its own.
    std::vector<check::Finding> findings;
    std::ranges::copy_if(
        fault.result.findings, std::back_inserter(findings), [&](const check::Finding& shown) {
          return std::ranges::any_of(found_.findings, [&](const check::Finding& old) {
            return old.kind == shown.kind && old.line == shown.line;
          });
        });
    check::revise(fault.result, std::move(findings), options_);
    return fault.result.verdict > check::Verdict::incomplete ? std::optional(std::move(fault))
                                                             : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }

 private:
  /// Only terms can show that values differ, or that one is used.
  check::Result replay(const LaunchOptions& launch) const {
    check::Options whole = options_;
    whole.only.clear();
    check::Result result = check::check(*outcome_.bind(launch), *outcome_.machine, whole);
    if (result.doubts.compared_lines.empty() &&
        found_.findings.front().kind != check::kind::kUnwrittenRead)
      return result;
    std::int64_t budget = INT64_MAX;
    return Searcher(outcome_, launch, options_, {}, budget).replay();
  }

  const Outcome& outcome_;
  Searcher& searcher_;
  const check::Result& found_;
  check::Options options_;
};

}  // namespace

std::vector<launch::Option> sides_taken(Searcher& searcher) {
  std::vector<launch::Option> options;
  for (const auto& [line, by_wave] : searcher.search().path().sides) {
    const std::string usual = launch::spell_sides(by_wave.begin()->second);
    options.push_back({"--branch", fmt::format("{}={}", line, usual)});
    for (const auto& [wave, sides] : by_wave) {
      if (const std::string own = launch::spell_sides(sides); own != usual)
        options.push_back({"--branch", fmt::format("{}@{}={}", line, wave, own)});
    }
  }
  return options;
}

std::optional<Fault> confirm(const Outcome& outcome, Searcher& searcher, const check::Result& found,
                             const check::Options& options) {
  const Confirmation confirmation(outcome, searcher, found, options);
  const auto is_on_data = [](const explore::Conditions::Condition& condition) {
    return condition.holds.follows_data();
  };
  const std::vector<launch::Option> sides = sides_taken(searcher);
  const explore::Path& path = searcher.search().path();
  if (sides.empty() && path.required.empty() &&
      std::ranges::none_of(path.conditions->all(), is_on_data))
    return confirmation.fault_with({});

  const std::optional<std::vector<launch::Option>> words = words_read(searcher);
  if (std::optional<Fault> fault =
          words && !words->empty() ? confirmation.attempt(*words) : std::nullopt)
    return fault;
  // Sides prove nothing if the search has lost track of how its conditions bear on one another.
  if (searcher.search().terms.has_forgotten()) return std::nullopt;
  if (std::optional<Fault> fault = confirmation.attempt(sides); fault || !words || words->empty())
    return fault;
  std::vector<launch::Option> both = *words;
  both.insert(both.end(), sides.begin(), sides.end());
  return confirmation.attempt(both);
}

}  // namespace inflight::replay
