#include "check/advice/kept_waits.h"

#include <algorithm>
#include <map>
#include <set>

#include "check/advice/wait_window.h"

namespace inflight::check {
namespace {

using OutlineStep = Outline::Step;

constexpr std::string_view kOnUnreplayedPath = "a path that was not replayed";

template <typename Some, typename Others>
bool share_registers(const Some& some, const Others& others) {
  return std::ranges::any_of(some, [&](RegisterRange a) {
    return std::ranges::any_of(
        others, [&](RegisterRange b) { return a.first < b.end() && b.first < a.end(); });
  });
}

/// The kinds of memory in which two steps could conflict.
unsigned contested_memory(const OutlineStep& a, const OutlineStep& b) {
  return (a.stores & (b.loads | b.stores)) | (a.loads & b.stores);
}

/// An operation that may be outstanding at a wait, and a step that only that wait puts after it.
struct GuardedPair {
  const OutlineStep& earlier;
  const OutlineStep& later;
  Outline::Queues queue = 0;
  bool is_replayed = false;  ///< Ways that waves took lead from one to the other just so.
  bool holds_sources = false;
  bool is_about_registers = false;

  bool uses_result() const {
    return share_registers(earlier.writes, later.reads) ||
           share_registers(earlier.writes, later.writes);
  }
  unsigned memory() const { return earlier.is_scalar ? 0 : earlier.loads | earlier.stores; }
  /// What the two could race on. A wave's plain accesses keep their order.
  unsigned raced_memory() const {
    if (later.role == Outline::Role::barrier) return memory();
    return earlier.is_copy || later.is_copy ? contested_memory(earlier, later) : 0;
  }
  /// A copy into a scratchpad is no part of what a signal releases.
  bool is_released() const { return !earlier.is_copy || (earlier.stores & Outline::kGlobal) != 0; }
};

/// Tightens the advice on one wait.
class WaitKeeper {
 public:
  WaitKeeper(const Outline& outline, const Result& result, WaitUse& wait)
      : outline_(outline),
        wait_(wait),
        has_unchecked_accesses_(result.unchecked_accesses > 0),
        guards_nothing_(!wait.loosest) {}

  void examine(const WaitWindows& windows, std::uint32_t step, std::size_t queue) {
    if (!outline_.queues[queue].in_order && wait_.value != 0) return;
    const WaitWindow before = windows.before(step, queue, WaitWindows::Ways::all);
    if (before.empty()) return;
    const WaitWindow after = windows.after(step, queue, WaitWindows::Ways::all);
    const WaitWindow seen_before = windows.before(step, queue, WaitWindows::Ways::replayed);
    const WaitWindow seen_after = windows.after(step, queue, WaitWindows::Ways::replayed);
    for (const auto& [index, pending] : before) {
      const OutlineStep& earlier = outline_.steps[index];
      const std::uint32_t count = std::max<std::uint32_t>(pending.younger, wait_.value);
      if (!is_news(count)) continue;
      if (earlier.must_complete || windows.is_entered_from_afar(index)) {
        limit(count, earlier.line, wait_.line,
              earlier.must_complete ? earlier.purpose : kOnUnreplayedPath);
        continue;
      }
      const auto seen = seen_before.find(index);
      const bool was_pending = seen != seen_before.end() && seen->second.younger == pending.younger;
      for (const auto& [user, exposure] : after) {
        if (pending.younger >= exposure.room) continue;
        const auto met = seen_after.find(user);
        const std::string_view reason = reason_to_keep(
            {earlier, outline_.steps[user], Outline::Queues{1} << queue,
             was_pending && met != seen_after.end() && pending.younger < met->second.room,
             pending.holds_sources && exposure.holds_sources,
             outline_.queues[queue].guards_registers});
        if (reason.empty()) continue;
        limit(count, earlier.line, outline_.steps[user].line, reason);
        break;
      }
    }
  }

 private:
  bool is_news(std::uint32_t count) const {
    return !wait_.loosest || count < *wait_.loosest || (wait_.weaker && count == *wait_.loosest);
  }

  void limit(std::uint32_t count, unsigned producer, unsigned consumer, std::string_view reason) {
    wait_.weaker.reset();
    if (wait_.loosest == count) return;
    wait_.loosest = count;
    wait_.guard = Guard{producer, consumer, std::string(reason), false};
  }

  /// Empty if the check would have seen any harm in leaving the pair unordered.
  std::string_view reason_to_keep(const GuardedPair& pair) const {
    const OutlineStep& earlier = pair.earlier;
    const OutlineStep& later = pair.later;
    if (pair.is_about_registers && later.role != Outline::Role::handover) {
      const bool conflicts = pair.uses_result() || share_registers(earlier.reads, later.writes);
      return conflicts && !pair.is_replayed ? kOnUnreplayedPath : "";
    }
    if (later.role == Outline::Role::handover ||
        (later.role == Outline::Role::signal && pair.is_released())) {
      return later.purpose;
    }
    if (pair.holds_sources && earlier.holds_sources && share_registers(earlier.reads, later.writes))
      return "source registers that may be read late";
    if (earlier.is_scalar != later.is_scalar &&
        (contested_memory(earlier, later) & Outline::kGlobal) != 0) {
      return "the order of a scalar and a vector access";
    }
    if (earlier.is_generic && pair.uses_result()) return "an access that could go to another space";
    if (!pair.is_replayed &&
        (pair.uses_result() || pair.raced_memory() != 0 || (later.drains & pair.queue) != 0)) {
      return kOnUnreplayedPath;
    }
    return unseen_party(pair);
  }

  /// Who, or what address, the launch left out.
  std::string_view unseen_party(const GuardedPair& pair) const {
    const bool is_barrier = pair.later.role == Outline::Role::barrier;
    const bool races_globally = (pair.raced_memory() & Outline::kGlobal) != 0;
    const bool races_on_chip = (pair.raced_memory() & Outline::kScratchpad) != 0;
    if (is_barrier && races_globally && pair.is_released() && outline_.barriers_publish)
      return "a release through a barrier";
    if (is_barrier && races_on_chip && !pair.earlier.is_copy && !pair.later.purpose.empty())
      return pair.later.purpose;
    if (races_globally && has_unchecked_accesses_ && (!is_barrier || pair.is_released()))
      return "an access whose address may not be known";
    if (races_on_chip && outline_.assumes_addresses && guards_nothing_)
      return "an access whose address may be assumed";
    if (!outline_.lacks_other_waves || pair.memory() == 0) return {};
    // Where one wave uses its own copies, they show how deep the pipeline of any number is.
    const bool meets = is_barrier && (!pair.earlier.is_copy || guards_nothing_);
    // Within a workgroup a flag is a plain store, and a fence before it a plain drain.
    const bool may_flag = pair.later.stores != 0 && !pair.later.is_copy && !pair.earlier.is_copy &&
                          pair.earlier.stores != 0 && wait_.value == 0;
    return meets || may_flag ? "other waves than the one replayed" : "";
  }

  const Outline& outline_;
  WaitUse& wait_;
  bool has_unchecked_accesses_;
  bool guards_nothing_;
};

}  // namespace

void keep_unchecked_waits(Result& result) {
  std::map<std::pair<unsigned, CounterId>, WaitUse*> loose;
  for (WaitUse& wait : result.waits) {
    if (wait.slack() > 0 || wait.weaker) loose[{wait.line, wait.counter}] = &wait;
  }
  if (loose.empty()) return;
  ReplayedWays ways;
  for (const Waypoint& point : result.waypoints) {
    if (point.reached) ways.emplace(point.line, point.kind);
  }
  for (const std::shared_ptr<const Outline>& outline : result.outlines) {
    const WaitWindows windows(*outline, ways);
    for (std::uint32_t step = 0; step < outline->steps.size(); ++step) {
      for (const Wait& wait : outline->steps[step].waits) {
        const auto use = loose.find({outline->steps[step].line, wait.counter});
        if (use == loose.end()) continue;
        WaitKeeper keeper(*outline, result, *use->second);
        for (std::size_t queue = 0; queue < outline->queues.size(); ++queue) {
          if (windows.covers(wait, queue)) keeper.examine(windows, step, queue);
        }
      }
    }
  }
}

void add_outlines(Result& total, const Result& launch) {
  const auto entry_line = [](const auto& outline) { return outline->steps.front().line; };
  for (const std::shared_ptr<const Outline>& outline : launch.outlines) {
    const auto place =
        std::ranges::lower_bound(total.outlines, entry_line(outline), {}, entry_line);
    if (place == total.outlines.end() || entry_line(*place) != entry_line(outline))
      total.outlines.insert(place, outline);
  }
}

}  // namespace inflight::check
