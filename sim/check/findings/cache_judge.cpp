#include "check/findings/cache_judge.h"

#include <fmt/core.h>
#include <algorithm>

#include "check/findings/kinds.h"

namespace inflight::check {

using Operation = Machine::Operation;

CacheJudge::CacheJudge(const Machine& machine, const Wording& wording, Findings& findings,
                       Judge& judge, const EarlierLaunches& earlier_launches)
    : machine_(machine),
      launch_(wording.program().launch()),
      wording_(wording),
      findings_(findings),
      judge_(judge),
      earlier_launches_(earlier_launches) {
  constexpr std::uint32_t kUsualLine = 128;
  if (std::ranges::any_of(machine.operations,
                          [](const Operation& row) { return !row.cache.empty(); }))
    line_ = machine.l2() != nullptr ? machine.l2()->line : kUsualLine;
}

MemoryScope CacheJudge::distance(const Access& write, const Access& later) const {
  const std::string& cache = machine_.operations[later.operation].cache;
  if (cache.empty()) return MemoryScope::wave;
  const bool shares_cache = cache == machine_.operations[write.operation].cache;
  return std::max(launch_.distance(write.wave, later.wave),
                  shares_cache ? MemoryScope::wave : MemoryScope::workgroup);
}

void CacheJudge::judge(const Touch& write, std::span<const CachedLine> cached, const Touch& later,
                       const WaveOrder& wave) {
  // Caches are written back and invalidated between launches.
  if (earlier_launches_.include(write.access.wave, write.access.step)) return;
  const MemoryScope apart = distance(write.access, later.access);
  const Access* published = &write.access;
  if (write.access.scope < apart && apart >= machine_.sync.write_back_scope)
    published = require_write_back(write, later, wave);
  if (published != nullptr && may_miss(write.access, later.access))
    require_invalidation(write, *published, cached, later, wave);
}

CacheJudge::Search CacheJudge::search(bool Operation::* does, const Access& user,
                                      const Access& earlier, bool needs_issue_only,
                                      MemoryScope scope, const WaveOrder& wave) const {
  // A write-back reaches as far as the cache that a cluster shares.
  const std::uint32_t waves = does == &Operation::writes_back ? launch_.waves * launch_.cluster
                              : launch_.splits_workgroups     ? 1
                                                              : launch_.waves;
  Search result;
  for (const OperationId id : machine_.operations.ids()) {
    const Operation& row = machine_.operations[id];
    if (!(row.*does) || row.cache != machine_.operations[user.operation].cache) continue;
    for (const auto events :
         judge_.upkeep().after(earlier, id, user.wave - user.wave % waves, waves)) {
      for (const auto& [access, known] : events) {
        // A wave's maintenance keeps its place among that wave's own accesses.
        const bool keeps_place =
            does == &Operation::writes_back && access.wave == earlier.wave && !earlier.is_copy;
        if (!needs_issue_only && !keeps_place && !known.covers(earlier.done)) continue;
        if (access.scope < scope) {
          result.narrow = &access;
          continue;
        }
        if (access.wave == wave.index() && does == &Operation::invalidates) return {&access};
        (wave.clock().covers(access.done) ? result.found : result.unfinished) = &access;
        break;
      }
    }
  }
  return result;
}

const Access* CacheJudge::require_write_back(const Touch& write, const Touch& later,
                                             const WaveOrder& wave) {
  const MemoryScope scope = distance(write.access, later.access);
  const bool drains = machine_.rule_for(SpaceId::global, Machine::Rule::Scope::drained,
                                        write.access.operation, later.access.operation) != nullptr;
  const Search nearest =
      search(&Operation::writes_back, write.access, write.access, drains, scope, wave);
  if (const Access* const used = nearest.found != nullptr ? nearest.found : nearest.unfinished)
    judge_.rely_on(*used, write, later, wave);
  if (nearest.found != nullptr) return nearest.found;
  findings_.add(
      kind::kMissingWriteBack, Severity::error, later.access.site->line, write.access.site->line,
      [&](Finding& finding) {
        finding.message = fmt::format(
            "{} {} {}, and another workgroup's store to it may not have been written back",
            later.access.site->mnemonic, later.access.writes ? "writes" : "reads",
            wording_.place_shared_by(write, later));
        finding.spans_workgroups = true;
        finding.notes = {
            {write.access.site->line, "the store, issued by " + wording_.wave(write.access.wave)}};
        explain(finding, nearest,
                fmt::format("it needs {}, or else {} and a wait before the signal",
                            wording_.program().spell_scope(scope),
                            spell(&Operation::writes_back, write.access, scope)),
                later, wave);
      });
  return nullptr;
}

void CacheJudge::require_invalidation(const Touch& write, const Access& published,
                                      std::span<const CachedLine> cached, const Touch& later,
                                      const WaveOrder& wave) {
  const MemoryScope scope = distance(write.access, later.access);
  const Search nearest =
      search(&Operation::invalidates, later.access, published, false, scope, wave);
  const Access* const used = nearest.found != nullptr ? nearest.found : nearest.unfinished;
  if (used != nullptr && used->wave != wave.index()) judge_.rely_on(*used, write, later, wave);
  if (nearest.found != nullptr) return;
  const CachedLine* const stale = stale_line(write, cached, later, wave);
  findings_.add(
      kind::kMissingInvalidation, stale != nullptr ? Severity::error : Severity::warning,
      later.access.site->line, write.access.site->line, [&](Finding& finding) {
        finding.message = fmt::format(
            "{} reads {} through a cache that has not been invalidated since the store to it",
            later.access.site->mnemonic, wording_.place_shared_by(write, later));
        finding.spans_workgroups = scope > MemoryScope::workgroup;
        finding.notes = {
            {write.access.site->line, "the store, issued by " + wording_.wave(write.access.wave)}};
        explain(finding, nearest,
                fmt::format("the read needs {}, or else {} before it",
                            wording_.program().spell_scope(scope),
                            spell(&Operation::invalidates, later.access, scope)),
                later, wave);
        finding.notes.push_back(
            stale != nullptr
                ? Note{stale->site->line,
                       fmt::format("this read, by {}, may have left the old line in that cache",
                                   wording_.wave(stale->wave))}
                : Note{0,
                       "no earlier read of that line was seen, so the cache should not hold it"});
      });
}

const CachedLine* CacheJudge::stale_line(const Touch& write, std::span<const CachedLine> cached,
                                         const Touch& later, const WaveOrder& wave) const {
  if (cached.empty()) return nullptr;
  const std::vector<ByteRange> shared = shared_bytes(write.bytes, later.bytes);
  const auto found = std::ranges::find_if(cached, [&](const CachedLine& old) {
    const auto lies_in_line = [&](const ByteRange& run) {
      return run.begin < old.line + line_ && old.line < run.end;
    };
    return std::ranges::any_of(shared, lies_in_line) &&
           !earlier_launches_.include(old.wave, old.step) &&
           search(&Operation::invalidates, later.access, {.wave = old.wave, .step = old.step}, true,
                  distance(write.access, later.access), wave)
                   .found == nullptr;
  });
  return found == cached.end() ? nullptr : &*found;
}

void CacheJudge::explain(Finding& finding, const Search& nearest, const std::string& missing,
                         const Touch& later, const WaveOrder& wave) const {
  if (nearest.unfinished != nullptr &&
      (finding.gap = wording_.gap_between(*nearest.unfinished, wave))) {
    Finding wait;
    wording_.explain(wait, *nearest.unfinished, *later.access.site, wave);
    // `fix` takes the first note for the operation that a wait must cover.
    finding.notes.insert(finding.notes.begin(), wait.notes.begin(), wait.notes.end());
    finding.mend = wait.mend;
    finding.race = wait.race;
  } else if (nearest.narrow != nullptr) {
    finding.notes.push_back(
        {nearest.narrow->site->line, "the scope of this is too narrow; " + missing});
  } else {
    finding.notes.push_back({0, missing});
  }
}

std::string CacheJudge::spell(bool Operation::* does, const Access& user, MemoryScope scope) const {
  const auto row = std::ranges::find_if(machine_.operations, [&](const Operation& one) {
    return one.*does && one.cache == machine_.operations[user.operation].cache;
  });
  return row == machine_.operations.end() ? "cache maintenance"
                                          : wording_.program().spell_upkeep(row->name, scope);
}

}  // namespace inflight::check
