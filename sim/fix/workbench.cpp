#include "fix/workbench.h"

#include <utility>

#include "check/findings/kinds.h"
#include "replay/formats.h"
#include "replay/replay.h"

namespace inflight::fix {
namespace {

/// Whether `original` has a finding of the same kind between the same lines.
bool was_there(const check::Finding& finding, const Draft& draft, const check::Result& original) {
  const auto other_line = [](const check::Finding& f) {
    return f.notes.empty() ? 0 : f.notes.front().line;
  };
  return std::ranges::any_of(original.findings, [&](const check::Finding& old) {
    return old.kind == finding.kind && old.line == draft.origin_of(finding.line).line &&
           other_line(old) == draft.origin_of(other_line(finding)).line;
  });
}

}  // namespace

WaitKey Attempt::key_of(unsigned line, CounterId counter) const {
  const Draft::Origin origin = draft.origin_of(line);
  return {origin.line, counter, origin.inserted};
}

const check::WaitUse* Attempt::use_of(const WaitKey& key) const {
  const auto on_line = std::ranges::equal_range(
      result().waits, key.line, {},
      [&](const check::WaitUse& use) { return draft.origin_of(use.line).line; });
  const auto found = std::ranges::find(
      on_line, key, [&](const check::WaitUse& use) { return key_of(use.line, use.counter); });
  return found == on_line.end() ? nullptr : &*found;
}

Workbench::Workbench(const std::shared_ptr<const Input>& input, launch::LaunchSet set)
    : set_(std::move(set)) {
  set_.request.check.severities.erase(std::string(check::kind::kStrictWait));
  original_ = replay::replay_set(input, set_);
  editor_ = original_.whole.program->wait_editor();
  if (editor_) return;
  throw InputError(
      original_.whole.program->source().at(0),
      "its waits cannot be rewritten: that takes a trace, PTX, or AMDGPU assembly with no "
      "macros; 'inflight check --waits' says what each should be");
}

replay::SetOutcome Workbench::replay(const Draft& draft, const replay::Examine& examine) const {
  launch::LaunchSet set = set_;
  auto& branches = set.request.launch.branches;
  for (const auto& [line, choice] : std::exchange(branches, {})) {
    branches[draft.line_for(line)] = choice;
  }
  const auto source = std::make_shared<const SourceFile>(draft.original().name(), draft.text());
  return replay::replay_set(replay::parse_input(source), set, examine);
}

Attempt Workbench::diagnose(Edits edits) const {
  Draft draft(*original_.whole.program, *editor_, edits);
  std::vector<check::GapSite> gaps;
  replay::SetOutcome checked = replay(draft, [&](replay::Outcome& outcome, const auto& options) {
    replay::add_check(outcome, options);
    std::ranges::move(
        check::locate_gaps(*outcome.program, *outcome.machine, options, outcome.result),
        std::back_inserter(gaps));
  });
  return {std::move(edits), std::move(draft), std::move(checked), std::move(gaps)};
}

std::optional<Attempt> Workbench::attempt(Edits edits) const {
  Draft draft(*original_.whole.program, *editor_, edits);
  replay::SetOutcome checked;
  try {
    checked = replay(draft, {});
  } catch (const InputError&) {
    return std::nullopt;  // the wait that went was all that its block held
  }
  const check::Result& result = checked.whole.result;
  const auto is_old = [&](const auto& f) { return was_there(f, draft, original_.whole.result); };
  if (result.verdict != check::Verdict::clean || !std::ranges::all_of(result.findings, is_old)) {
    return std::nullopt;
  }
  return Attempt{std::move(edits), std::move(draft), std::move(checked), {}};
}

}  // namespace inflight::fix
