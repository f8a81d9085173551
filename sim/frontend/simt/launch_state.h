#pragma once

#include <map>

#include "frontend/simt/coverage.h"
#include "frontend/simt/global_memory.h"
#include "frontend/simt/guesses.h"
#include "frontend/simt/kernel.h"
#include "frontend/simt/lead.h"
#include "frontend/simt/remark_log.h"

namespace inflight::simt {

/// An execution of a kernel, with all that its waves share.
class LaunchState : public Execution {
 public:
  LaunchState(Kernel& bound, std::size_t instructions)
      : kernel(bound),
        memory(bound.arguments().memory()),
        guesses(bound.inputs(), bound.options().assume),
        coverage(instructions),
        log(bound.remarks()) {
    if (explore::Search* const search = bound.options().search) begin_search(*search);
  }

  std::vector<Remark> remarks() const override { return guesses.with_remarks(log.all()); }

  bool has_guessed() const override { return guesses.count() > 0; }
  bool needs_another() const override { return kernel.plain_flags.size() != plain_flags_at_start_; }
  std::size_t novelties() const override { return coverage.count() + guesses.count(); }

  std::shared_ptr<const Cohort> gather(WorkgroupIndex leader,
                                       std::span<const WorkgroupIndex> others) override {
    if (kernel.options().search != nullptr || !kernel.options().takes_shortcuts || !can_lead())
      return nullptr;
    return followers_ = std::make_shared<Followers>(leader, others, kernel.launch().waves);
  }

  Kernel& kernel;
  GlobalMemory memory;
  Guesses guesses;
  Coverage coverage;
  RemarkLog log;
  /// By site, how often a load has been tried as a poll and found to be none.
  std::map<std::uint32_t, unsigned> failed_probes;

 protected:
  /// Whether a workgroup's place reaches its waves through nothing but the registers that they
  /// start with.
  virtual bool can_lead() const = 0;
  /// For the workgroup that is being started. Null if it leads none.
  std::shared_ptr<Followers> take_followers() { return std::move(followers_); }

 private:
  void begin_search(explore::Search& search) const;

  std::size_t plain_flags_at_start_ = kernel.plain_flags.size();
  std::shared_ptr<Followers> followers_;
};

}  // namespace inflight::simt
