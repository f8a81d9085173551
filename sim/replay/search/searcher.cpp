#include "replay/search/searcher.h"

#include <fmt/format.h>
#include "check/findings/kinds.h"
#include "explore/expressions.h"
#include "launch/grid_formulas.h"
#include "launch/launch_set.h"
#include "launch/option_values.h"
#include "replay/assume.h"
#include "text/error.h"
#include "text/numbers.h"

namespace inflight::replay {

std::optional<Varied> range_around(const Outcome& outcome, const LaunchOptions& launch,
                                   const launch::Option& option) {
  if (!launch::LaunchSet::takes_list(option.flag)) return std::nullopt;
  const auto [key, text] = launch::parse_assignment(option.value);
  const auto accepts = [&, &name = key](const std::string& value) {
    try {
      outcome.bind(launch::with_options(
          launch, std::array{launch::Option{option.flag, name + "=" + value}}));
      return true;
    } catch (const InputError&) {
      return false;
    }
  };
  // The widths of arguments, and what Triton may have been promised about them.
  for (const std::int64_t step : {1, 16}) {
    for (const std::int64_t end :
         {std::int64_t{1} << 32, std::int64_t{1} << 16, std::int64_t{1} << 8}) {
      if (!accepts(std::to_string(end - step))) continue;
      if (!accepts("any:0..0")) return std::nullopt;
      return Varied{{option.flag, key, 0, end - step, step, true},
                    parse_integer(text).value_or(0) / step * step};
    }
  }
  return std::nullopt;
}

Searcher::Searcher(const Outcome& outcome, LaunchOptions launch, check::Options options,
                   std::span<const Varied> varied, std::int64_t& budget)
    : outcome_(outcome),
      launch_(std::move(launch)),
      options_(std::move(options)),
      search_(*outcome.machine, budget) {
  options_.tape = nullptr;
  for (const auto& [range, start] : varied) search_.vary(range, start);
  search_.compared_lines = outcome.result.doubts.compared_lines;
  search_.watches_spacing = !launch_.ranges.empty();
  follow_grid();
}

void Searcher::follow_grid() {
  const launch::GridFormulas formulas(*outcome_.input, launch_);
  std::vector<explore::Term> arguments;
  for (const auto& [key, value] : formulas.variables()) {
    arguments.push_back(search_.terms.constant(value));
    for (const auto& [range, term] : search_.variables()) {
      if (range.flag == "--arg" && range.key == key) arguments.back() = term;
    }
  }
  for (const Expression& axis : formulas.axes()) {
    if (const explore::Term size = explore::term_of(axis, search_.terms, arguments);
        !size.is_literal())
      search_.grid.push_back(size);
  }
}

std::vector<launch::Option> Searcher::values() {
  std::vector<launch::Option> options;
  for (const auto& [range, term] : search_.variables())
    options.push_back({range.flag, fmt::format("{}={}", range.key,
                                               static_cast<std::int64_t>(search_.value_of(term)))});
  return options;
}

check::Result Searcher::check_once() {
  if (std::vector<launch::Option> now = values(); !program_ || now != bound_values_) {
    LaunchOptions launch = launch::with_options(launch_, now);
    launch.takes_shortcuts = false;
    launch.search = &search_;
    program_ = outcome_.bind(std::move(launch));
    bound_values_ = std::move(now);
  }
  return check::check(*program_, *outcome_.machine, options_);
}

/// A path may need an input that the first replay did not.
bool Searcher::assumes_more() {
  constexpr std::int64_t kStart = 16;
  const std::size_t before = search_.variables().size();
  for (const std::string& key :
       launch_.assume ? program_->options_for(search_.path().lacked) : std::vector<std::string>()) {
    const auto more =
        range_around(outcome_, launch::with_options(launch_, values()), option_from(key, kStart));
    const auto is_same = [&](const explore::Variable& old) {
      return old.range.flag == more->range.flag && old.range.key == more->range.key;
    };
    if (more && std::ranges::none_of(search_.variables(), is_same))
      search_.vary(more->range, more->start);
  }
  return search_.variables().size() != before;
}

check::Result Searcher::replay() {
  check::Result result = check_once();
  for (std::set<unsigned>& compared = search_.compared_lines;;) {
    const std::size_t before = compared.size();
    compared.merge(result.doubts.compared_lines);
    if (search_.is_spent() || (compared.size() == before && !assumes_more())) break;
    result = check_once();
  }

  std::vector<check::Finding> findings = result.findings;
  std::erase_if(findings, [&](const check::Finding& finding) {
    return finding.kind == check::kind::kNotUnderstood &&
           (search_.is_spent() || search_.path().aborts.contains(finding.line));
  });
  // A read that races with its write may be replayed first.
  if (result.verdict <= check::Verdict::incomplete && result.finished)
    std::ranges::move(unwritten_reads(), std::back_inserter(findings));
  check::revise(result, std::move(findings), options_);
  return result;
}

std::vector<check::Finding> Searcher::unwritten_reads() const {
  std::vector<check::Finding> findings;
  for (const auto& [line, use] : search_.path().unwritten_uses) {
    findings.push_back({check::Severity::error,
                        std::string(check::kind::kUnwrittenRead),
                        line,
                        "this reads bytes that nothing has written, and their value is used",
                        {{use.second, fmt::format("it reaches {} here", use.first)}}});
  }
  return findings;
}

}  // namespace inflight::replay
