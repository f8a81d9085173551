#include "check/shadow/allocations.h"

#include <fmt/core.h>

#include "check/findings/kinds.h"

namespace inflight::check {

void Allocations::take(WorkgroupIndex workgroup, const Footprint& bytes, const Site& site) {
  std::vector<Block>& blocks = workgroups_[workgroup].blocks;
  for (const Block& block : blocks) {
    if (block.space != bytes.space || block.bytes.end <= bytes.base ||
        bytes.end() <= block.bytes.begin) {
      continue;
    }
    report(kind::kAllocation, site,
           fmt::format("{} is still allocated, since line {}",
                       wording_.place(block.space, block.bytes), block.site->line));
    return;
  }
  blocks.push_back({bytes.space, {bytes.base, bytes.end()}, &site});
}

void Allocations::give_back(WorkgroupIndex workgroup, const Footprint& bytes) {
  std::vector<Block>& blocks = workgroups_[workgroup].blocks;
  std::vector<Block> kept;
  for (const Block& block : blocks) {
    const auto keep = [&](Address begin, Address end) {
      if (begin < end) kept.push_back({block.space, {begin, end}, block.site});
    };
    if (block.space != bytes.space) {
      kept.push_back(block);
      continue;
    }
    keep(block.bytes.begin, std::min(block.bytes.end, bytes.base));
    keep(std::max(block.bytes.begin, bytes.end()), block.bytes.end);
  }
  blocks = std::move(kept);
}

void Allocations::retire(WorkgroupIndex workgroup) {
  const auto holdings = workgroups_.extract(workgroup);
  if (holdings.empty() || holdings.mapped().abandoned) return;
  for (const Block& block : holdings.mapped().blocks) {
    report(kind::kAllocation, *block.site,
           fmt::format("{} is allocated here and never freed",
                       wording_.place(block.space, block.bytes)));
  }
}

void Allocations::require_allocated(const Touch& touch) {
  const Footprint& bytes = touch.bytes;
  const WorkgroupIndex workgroup =
      bytes.peer.value_or(touch.access.wave / wording_.program().launch().waves);
  std::uint64_t held = 0;
  for (const Block& block : workgroups_[workgroup].blocks) {
    const Address begin = std::max(block.bytes.begin, bytes.base);
    const Address end = std::min(block.bytes.end, bytes.end());
    if (block.space == bytes.space && begin < end) held += end - begin;
  }
  if (held == bytes.shape->extent()) return;
  report(kind::kAllocation, *touch.access.site,
         fmt::format("{} touches {}, and not all of that is allocated", touch.access.site->mnemonic,
                     wording_.place(bytes.space, {bytes.base, bytes.end()})));
}

void Allocations::require_own_lanes(const Touch& touch) {
  if (!machine_.operations[touch.access.operation].own_lanes) return;
  const Footprint& bytes = touch.bytes;
  const std::uint32_t lanes = machine_.spaces[bytes.space].lanes;
  const std::uint32_t share = std::max(1U, lanes / machine_.unit.simds);
  const std::uint32_t first =
      touch.access.wave % wording_.program().launch().waves % machine_.unit.simds * share;
  const auto is_own = [&](const ByteRange& run) {
    const std::uint64_t lane = (bytes.base + run.begin) / 4 % lanes;
    return lane >= first && lane + run.size() / 4 <= first + share;
  };
  if (std::ranges::all_of(bytes.shape->runs, is_own)) return;
  report(
      kind::kForeignLanes, *touch.access.site,
      fmt::format("{} touches {}, but {} can reach only lanes {}..{}", touch.access.site->mnemonic,
                  wording_.place(bytes.space, {bytes.base, bytes.end()}),
                  wording_.wave(touch.access.wave), first, first + share - 1));
}

void Allocations::report_unlocated(const Touch& touch) {
  const Site& site = *touch.access.site;
  findings_.add(kind::kUnknownAddress, Severity::incomplete, site.line, 0, [&](Finding& finding) {
    finding.message = fmt::format(
        "{}: the {} address of {} is not known, and it could lie out of the wave's reach",
        wording_.program().remedy(touch.bytes.unknown), machine_.spaces[touch.bytes.space].name,
        site.mnemonic);
  });
}

void Allocations::report(std::string_view kind, const Site& site, const std::string& message) {
  findings_.add(kind, Severity::error, site.line, 0,
                [&](Finding& finding) { finding.message = message; });
}

}  // namespace inflight::check
