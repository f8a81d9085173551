#include "cause/amended.h"

#include <algorithm>

namespace inflight::cause {

namespace {

class AmendedStream final : public Stream {
 public:
  AmendedStream(std::unique_ptr<Stream> inner, const Amendments& amendments)
      : inner_(std::move(inner)), amendments_(amendments) {}

  const Op& next() override {
    if (held_ == nullptr) {
      held_ = &inner_->next();
      addition_ = held_->continues ? amendments_.added.end()
                                   : amendments_.added.lower_bound({held_->site->line, {}});
    }
    if (addition_ != amendments_.added.end() && addition_->first.first == held_->site->line) {
      const auto& [place, count] = *addition_++;
      return made_ = {.site = held_->site, .action = Wait{place.second, count}};
    }
    const Op& op = *std::exchange(held_, nullptr);
    const auto* const wait = std::get_if<Wait>(&op.action);
    const auto lowered = wait != nullptr ? amendments_.lowered.find({op.site->line, wait->counter})
                                         : amendments_.lowered.end();
    if (lowered == amendments_.lowered.end()) return op;
    return made_ = {
               .site = op.site,
               .continues = op.continues,
               .action = Wait{wait->counter, wait->count - std::min(wait->count, lowered->second)}};
  }

  void observe(std::int64_t value) override { inner_->observe(value); }

 private:
  std::unique_ptr<Stream> inner_;
  const Amendments& amendments_;
  const Op* held_ = nullptr;  // while the waits before it go first
  Amendments::Counts::const_iterator addition_;
  Op made_;
};

class AmendedExecution final : public Execution {
 public:
  AmendedExecution(std::unique_ptr<Execution> inner, const Amendments& amendments)
      : inner_(std::move(inner)), amendments_(amendments) {}

  std::vector<std::unique_ptr<Stream>> start(WorkgroupIndex workgroup) override {
    std::vector<std::unique_ptr<Stream>> streams = inner_->start(workgroup);
    for (std::unique_ptr<Stream>& stream : streams)
      stream = std::make_unique<AmendedStream>(std::move(stream), amendments_);
    return streams;
  }
  bool needs_another() const override { return inner_->needs_another(); }

 private:
  std::unique_ptr<Execution> inner_;
  const Amendments& amendments_;
};

}  // namespace

std::unique_ptr<Execution> AmendedProgram::execute() const {
  return std::make_unique<AmendedExecution>(original_.execute(), amendments_);
}

}  // namespace inflight::cause
