#include "report/formats.h"

#include <fmt/core.h>

#include <numeric>
#include <ranges>

#include "config/occupancy.h"
#include "profile/excerpt.h"
#include "report/caveats.h"
#include "report/diagnostics.h"
#include "report/explanation.h"
#include "report/json.h"
#include "report/page.h"
#include "report/style.h"
#include "report/text_report.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::report {
namespace {

constexpr std::size_t kMaxLines = 8000;
constexpr std::size_t kMaxListingBytes = 3 << 20;
constexpr std::size_t kMaxLineLength = 240;
constexpr std::size_t kMaxFindingsOnPage = 100;
constexpr std::size_t kMaxSourceLines = 2000;
constexpr std::size_t kMaxNotes = 50;
constexpr std::size_t kMaxMessageOnPage = 1000;

Json note_json(const check::Note& note) {
  return {{"line", note.line}, {"text", printable(note.text, kMaxMessageOnPage)}};
}

Json statements_json(const std::vector<Diagnostic>& diagnostics) {
  return array_of(diagnostics | std::views::take(kMaxNotes), [](const Diagnostic& one) {
    return Json{{"line", one.line},
                {"place", one.place},
                {"level", one.severity ? name_of(*one.severity) : "note"},
                {"text", one.text},
                {"quote", one.quote}};
  });
}

class RunPage {
 public:
  RunPage(const replay::SetOutcome& outcomes, const profile::LineTally& tally)
      : outcomes_(outcomes),
        outcome_(outcomes.whole),
        program_(*outcome_.program),
        sources_(program_),
        tally_(tally) {
    if (outcome_.profile) {
      for (const profile::LineStall& stall : outcome_.profile->line_stalls)
        stalls_[stall.line].push_back(&stall);
    }
    for (const check::WaitUse& wait : outcome_.result.waits) waits_[wait.line].push_back(&wait);
  }

  Json json(const profile::Excerpt& excerpt) {
    const Launch& launch = program_.launch();
    const Occupancy occupancy = occupancy_of(launch, *outcome_.machine);
    Json json = {
        {"kernel", printable(launch.kernel)},
        {"file", program_.source().name()},
        {"config", outcome_.machine->name},
        {"verdict", name_of(outcome_.result.verdict)},
        {"workgroups", launch.all_workgroups()},
        {"waves", launch.waves},
        {"instructions", outcomes_.launches[outcomes_.shown].instructions},
        {"launch",
         outcomes_.launches.size() > 1 ? printable(outcomes_.name_of(outcomes_.shown)) : ""},
        {"summary", verdict_text(outcomes_, Style())},
        {"figures", figures_text(outcomes_, false)},
        {"occupancy", occupancy.workgroups},
        {"occupancyLimit", occupancy.limit}};
    json["causes"] = causes();
    json["findings"] = findings();
    json["lines"] = listing();
    json["sources"] = source_files();
    json["notes"] = notes();
    if (outcome_.profile) {
      json["profile"] = timing(*outcome_.profile);
      json["timeline"] = timeline(excerpt);
    }
    json["leftOut"] = left_out_;
    return json;
  }

 private:
  Json causes() {
    const std::vector<cause::Account> all = cause::accounts_of(outcomes_, sources_);
    Json shown = Json::array();
    for (const cause::Account& account : all | std::views::take(kMaxFindingsOnPage)) {
      shown.push_back({{"statements", statements_json(diagnostics_of(account, sources_))},
                       {"findings", account.cause.findings.size()},
                       {"margin", or_null(account.cause.margin)}});
      cited_.insert(account.cause.line());
      for (const check::Note& note : account.notes) cited_.insert(note.line);
    }
    leave_out(all.size() - shown.size(), "cause", "--format json lists them");
    return shown;
  }

  Json findings() {
    const std::vector<check::Finding>& all = outcome_.result.findings;
    Json shown = Json::array();
    for (const check::Finding& finding : all | std::views::take(kMaxFindingsOnPage)) {
      shown.push_back(statements_json(diagnostics_of(finding, outcomes_, sources_)));
      for (const unsigned line : finding.lines()) cited_.insert(line);
    }
    leave_out(all.size() - shown.size(), "finding", "--format json lists them");
    return shown;
  }

  /// The lines of the user's source that the listing comes from.
  Json source_files() {
    std::map<cause::SourceLine, Cycle> stalls;
    if (outcome_.profile) {
      for (const SourceStall& stall : stalls_by_source(*outcome_.profile, sources_))
        stalls[stall.line] = stall.cycles;
    }
    Json lines = Json::array();
    for (const cause::SourceLine& line : source_lines_ | std::views::take(kMaxSourceLines)) {
      lines.push_back({{"place", line.place()},
                       {"file", printable(line.path)},
                       {"line", line.line},
                       {"text", line.text.substr(0, kMaxLineLength)},
                       {"stall", stalls[line]}});
    }
    leave_out(source_lines_.size() - lines.size(), "source line", "the listing still names them");
    return lines;
  }

  Json notes() {
    const std::vector<check::Note> all = caveats(outcomes_);
    Json shown = Json::array();
    for (const check::Note& note : all | std::views::take(kMaxNotes))
      shown.push_back(note_json(note));
    leave_out(all.size() - shown.size(), "note", "--format json lists them");
    for (const std::string& sentence : unreached_text(outcome_.result))
      shown.push_back(note_json({0, sentence}));
    return shown;
  }

  /// Every line's number: first those with findings, then by the time that they took.
  std::vector<unsigned> lines_by_interest() const {
    std::vector<Cycle> interest;
    interest.reserve(tally_.lines().size());
    for (const profile::LineTally::Line& line : tally_.lines())
      interest.push_back(line.issue_cycles);
    for (const auto& [line, stalls] : stalls_) {
      for (const profile::LineStall* const stall : stalls) interest[line] += stall->cycles;
    }
    for (const auto& [wait, transfers] : tally_.guarded()) {
      for (const unsigned line : transfers)
        interest[line] = std::max(interest[line], interest[wait]);
    }
    for (const unsigned line : cited_) interest[line] = UINT64_MAX;
    std::vector<unsigned> lines(program_.source().line_count());
    std::iota(lines.begin(), lines.end(), 1);
    std::ranges::stable_sort(lines, std::greater(), [&](unsigned line) { return interest[line]; });
    return lines;
  }

  Json listing() {
    std::map<unsigned, Json> shown;
    std::size_t bytes = 0;
    for (const unsigned line : lines_by_interest()) {
      if (shown.size() == kMaxLines || bytes > kMaxListingBytes) break;
      const std::string text = compact(shown[line] = line_json(line));
      bytes += text.size() + std::size("u003c") * std::ranges::count(text, '<');
    }
    leave_out(program_.source().line_count() - shown.size(), "line",
              "they took the least time, and --stall-csv lists all that ran");
    Json lines = Json::array();
    for (auto& entry : shown) lines.push_back(std::move(entry.second));
    return lines;
  }

  Json line_json(unsigned line) {
    const std::string_view text = program_.source().line(line);
    Json json = {{"line", line},
                 {"text", fmt::format("{}{}", text.substr(0, kMaxLineLength),
                                      text.size() > kMaxLineLength ? "..." : "")},
                 {"hits", tally_.lines()[line].hits}};
    if (const std::string origin = short_origin(sources_, line); !origin.empty())
      json["origin"] = origin;
    if (const std::vector<cause::SourceLine>& frames = sources_.of(line);
        !frames.empty() && !frames.front().text.empty()) {
      json["source"] = frames.front().place();
      source_lines_.insert(frames.begin(), frames.end());
    }
    for (const profile::LineStall* const stall : stalls_[line]) {
      json["stalls"][stall->cause] = stall->cycles;
      if (stall->awaited_line != 0 && !json.contains("behind"))
        json["behind"] = stall->awaited_line;
    }
    if (const auto guarded = tally_.guarded().find(line); guarded != tally_.guarded().end()) {
      json["guards"] = guarded->second;
    }
    for (const check::WaitUse* const wait : waits_[line]) {
      if (outcome_.result.verdict != check::Verdict::clean || wait->loosest <= wait->value)
        continue;
      json["advice"] = wait->in_source ? cause::spell(*wait->in_source, wait->in_source->loosest)
                                       : program_.spell({wait->counter, *wait->loosest});
    }
    return json;
  }

  Json timing(const profile::Profile& profile) const {
    return {{"cycles", profile.cycles},
            {"seconds", profile.seconds},
            {"bound", profile.bound},
            {"waveCycles", profile.wave_cycles},
            {"stalls", profile.stalls}};
  }

  Json timeline(const profile::Excerpt& excerpt) {
    const Launch& launch = program_.launch();
    leave_out(
        launch.all_workgroups() - excerpt.waves.size() / launch.waves, "workgroup",
        "the timeline has the first few, and --show-workgroups adds more; the listing counts all");
    if (excerpt.cut) {
      left_out_.push_back(fmt::format("The timeline from cycle {} on; --timeline writes all of it.",
                                      with_commas(*excerpt.cut)));
    }
    left_out_.push_back(fmt::format("In the timeline, stalls under {} cycles that are not waits.",
                                    profile::Excerpt::kShortestContention));
    Json waves = Json::array();
    for (const profile::Timeline::Span& life : excerpt.waves)
      waves.push_back({life.wave, life.begin, life.end});
    return {{"waves", waves},           {"names", excerpt.names},
            {"stalls", excerpt.stalls}, {"flights", excerpt.flights},
            {"counts", excerpt.counts}, {"cut", or_null(excerpt.cut)}};
  }

  void leave_out(std::size_t count, std::string_view noun, std::string_view remedy) {
    if (count > 0) left_out_.push_back(fmt::format("{}: {}.", counted(count, noun), remedy));
  }

  const replay::SetOutcome& outcomes_;
  const replay::Outcome& outcome_;
  const Program& program_;
  cause::Sources sources_;
  const profile::LineTally& tally_;
  std::map<unsigned, std::vector<const profile::LineStall*>> stalls_;
  std::map<unsigned, std::vector<const check::WaitUse*>> waits_;
  std::set<unsigned> cited_;
  std::set<cause::SourceLine> source_lines_;
  std::vector<std::string> left_out_;
};

}  // namespace

Picture run_page(const replay::SetOutcome& outcomes, std::uint32_t /*shown_workgroups*/,
                 OutputFile& file) {
  const auto excerpt = std::make_shared<profile::Excerpt>();
  return {excerpt, [&outcomes, &file, excerpt](const profile::LineTally& tally) {
            file.write(page("run.html",
                            {"causes.js", "listing.js", "tracks.js", "timeline.js", "run.js"},
                            compact(RunPage(outcomes, tally).json(*excerpt))));
          }};
}

}  // namespace inflight::report
