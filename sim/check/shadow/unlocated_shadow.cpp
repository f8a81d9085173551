#include "check/shadow/unlocated_shadow.h"

namespace inflight::check {

void UnlocatedShadow::Accesses::add(const Touch& touch) {
  const Access& access = touch.access;
  by_mode_[access.writes ? 1 : 0][access.atomic ? 1 : 0]
          [{access.site->id, access.wave, access.done.component}] = {access, touch.bytes};
}

bool UnlocatedShadow::Accesses::judge(const Touch& later, const WaveOrder& wave,
                                      Judge& judge) const {
  const std::uint64_t doubts = judge.doubts();
  for (unsigned writes = later.access.writes ? 0 : 1; writes < 2; ++writes) {
    for (unsigned atomic = 0; atomic < (later.access.atomic ? 1U : 2U); ++atomic) {
      for (const auto& [key, earlier] : by_mode_[writes][atomic])
        judge.memory({earlier.first, earlier.second}, later, wave);
    }
  }
  return judge.doubts() != doubts;
}

UnlocatedShadow::UnlocatedShadow(const PriorPassFacts& facts) : regions_(facts.vague_regions) {
  for (const std::uint64_t region : regions_) {
    if (facts.written_regions.contains(region)) buffers_.try_emplace(region);
  }
}

void UnlocatedShadow::touch(const Touch& touch, const WaveOrder& wave, GlobalShadow& located,
                            Judge& judge) {
  if (touch.access.writes) add_write(touch, wave, judge);
  const std::uint64_t region = touch.bytes.region;
  if (region == 0) return;
  regions_.insert(region);
  const bool was_written = located.written_regions().contains(region);
  if (!located.tracks(region, touch.access.writes)) return;

  const auto [entry, is_new] = buffers_.try_emplace(region);
  needs_restart_ |= is_new && was_written;
  Buffer& buffer = entry->second;
  if (buffer.is_in_doubt) return;
  buffer.is_in_doubt =
      buffer.unlocated.judge(touch, wave, judge) || buffer.located.judge(touch, wave, judge);
  buffer.unlocated.add(touch);
}

void UnlocatedShadow::add_located(const Touch& touch, const WaveOrder& wave, Judge& judge) {
  const auto entry = buffers_.find(region_of(touch.bytes.base));
  if (entry == buffers_.end() || entry->second.is_in_doubt) return;
  entry->second.is_in_doubt = entry->second.unlocated.judge(touch, wave, judge);
  entry->second.located.add(touch);
}

void UnlocatedShadow::add_write(const Touch& touch, const WaveOrder& wave, Judge& judge) {
  if (writes_.is_in_doubt) return;
  const bool has_buffer = touch.bytes.region != 0;
  writes_.is_in_doubt = writes_.unlocated.judge(touch, wave, judge) ||
                        (!has_buffer && writes_.located.judge(touch, wave, judge));
  (has_buffer ? writes_.located : writes_.unlocated).add(touch);
}

}  // namespace inflight::check
