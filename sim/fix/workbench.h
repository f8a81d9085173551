#pragma once

#include <optional>

#include "check/gaps.h"
#include "fix/draft.h"
#include "replay/survey.h"

namespace inflight::fix {

/// Some edits, and what the check makes of the file that they give.
struct Attempt {
  Edits edits;
  Draft draft;
  /// Its lines are the draft's, as are those of the gaps.
  replay::Survey survey;
  std::vector<check::GapSite> gaps;

  const check::Result& result() const { return survey.whole.result; }
  WaitKey key_of(unsigned line, CounterId counter) const;
  /// Null if that wait did not run.
  const check::WaitUse* use_of(const WaitKey& key) const;
};

/// Checks drafts of one file, each on every launch of a plan.
class Workbench {
 public:
  /// Throws InputError if the file's waits cannot be edited.
  Workbench(const std::shared_ptr<const Input>& input, replay::Plan plan);

  /// The file as it came.
  const replay::Survey& original() const { return original_; }
  const WaitEditor& editor() const { return *editor_; }

  /// With the gaps of its errors.
  Attempt diagnose(Edits edits) const;
  /// Nothing unless it is clean, with no warning that the original lacked.
  std::optional<Attempt> attempt(Edits edits) const;
  /// Replays a draft in some other way.
  replay::Survey survey(const Draft& draft, const replay::Examine& examine) const;

 private:
  replay::Plan plan_;
  replay::Survey original_;
  std::unique_ptr<WaitEditor> editor_;
};

}  // namespace inflight::fix
