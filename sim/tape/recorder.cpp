#include "tape/recorder.h"

namespace inflight::tape {
namespace {

/// A passage ends at a taken branch, so that every trip of a loop is cut alike. A long one says
/// more about which comes next.
constexpr std::size_t kShortestPassage = 128;
constexpr std::size_t kLongestPassage = 8192;

/// Whether the Op hands the wave something that could differ in another order of the waves.
struct DependsOnTiming {
  const Op& op;

  bool operator()(const Transfer& transfer) const {
    return transfer.done || transfer.sent ||
           (transfer.atomicity != Transfer::Atomicity::plain && !op.writes.empty());
  }
  bool operator()(const AwaitPhase& await) const { return await.delivers.count > 0; }
  bool operator()(const ManageBarrier& manage) const {
    return manage.action == ManageBarrier::Action::peek ||
           manage.action == ManageBarrier::Action::count;
  }
  bool operator()(const Signal& /*signal*/) const { return true; }
  bool operator()(const AwaitValue& /*await*/) const { return true; }
  bool operator()(const Peek& /*peek*/) const { return true; }
  bool operator()(const auto& /*other*/) const { return false; }
};

}  // namespace

void Recorder::add(std::span<const Op* const> ops) {
  for (const Op* op : ops) passage_.push_back(op);
  const Op& op = *ops.back();
  if (!op.is_interned && (passage_.back() = keep(op)) == nullptr) return tape_.give_up();
  const auto* compute = std::get_if<Compute>(&op.action);
  const bool jumps = compute != nullptr && compute->jumps;
  if (passage_.size() >= (jumps ? kShortestPassage : kLongestPassage) ||
      std::holds_alternative<End>(op.action)) {
    end_passage();
  }
}

const Op* Recorder::keep(const Op& op) {
  if (std::visit(DependsOnTiming{op}, op.action)) return nullptr;
  const Op* const kept = tape_.ops().keep(op);
  if (kept == nullptr || kept->is_interned) return kept;
  for_each_global_side(*op.site, std::get<Transfer>(op.action),
                       [&](const Footprint& side, std::uint32_t key) {
                         tape_.spend(addresses_.write(key, side.base));
                         tape_.count_global_accesses(1);
                       });
  return kept;
}

void Recorder::end_passage() {
  const std::uint32_t number = tape_.number_of(passage_, passages_.expected(previous_));
  tape_.spend(passages_.write(previous_, number));
  previous_ = number;
  passage_.clear();
}

}  // namespace inflight::tape
