#include "state/known_memory.h"

#include <algorithm>

namespace inflight::state {

Datum KnownMemory::load(Address address, unsigned size) const {
  Datum datum{.known = true};
  auto page = pages_.end();
  for (unsigned i = 0; i < size; ++i) {
    const unsigned offset = (address + i) % kPageSize;
    if (i == 0 || offset == 0) page = pages_.find((address + i) / kPageSize);
    if (page == pages_.end()) return {.inputs = datum.inputs};
    datum.bits |= std::uint32_t{page->second.bytes[offset]} << 8 * i;
    datum.known = datum.known && page->second.known[offset];
    datum.inputs |= page->second.inputs[offset / 4];
  }
  return datum;
}

void KnownMemory::store(Address address, unsigned size, const Datum& datum) {
  Page* page = nullptr;
  for (unsigned i = 0; i < size; ++i) {
    const unsigned offset = (address + i) % kPageSize;
    if (i == 0 || offset == 0) page = &pages_[(address + i) / kPageSize];
    page->bytes[offset] = static_cast<std::uint8_t>(datum.bits >> 8 * i);
    page->known[offset] = datum.known;
    InputSet& inputs = page->inputs[offset / 4];
    inputs = size == 4 ? datum.inputs : inputs | datum.inputs;
  }
}

void KnownMemory::forget(const Footprint& footprint) {
  if (footprint.region != 0)
    return forget(region_base(footprint.region), region_base(footprint.region + 1));
  if (footprint.empty() || !may_hold(footprint.base, footprint.end())) return;
  for (const ByteRange& run : footprint.shape->runs) {
    forget(footprint.base + run.begin, footprint.base + run.end);
  }
}

void KnownMemory::forget(Address begin, Address end) {
  auto entry = pages_.lower_bound(begin / kPageSize);
  while (entry != pages_.end() && entry->first * kPageSize < end) {
    const Address base = entry->first * kPageSize;
    Page& page = entry->second;
    for (Address a = std::max(begin, base); a < std::min(end, base + kPageSize); ++a) {
      page.known[a - base] = false;
    }
    const bool vacant = page.known.none() && std::ranges::count(page.inputs, 0) == kPageSize / 4;
    entry = vacant ? pages_.erase(entry) : std::next(entry);
  }
}

void KnownMemory::copy(const KnownMemory& source, const Footprint& from, const Footprint& to) {
  if (from.empty() || !source.may_hold(from.base, from.end())) {
    forget(to);
    return;
  }
  auto written = to.shape->runs.begin();
  std::uint64_t filled = 0;
  for (const ByteRange& read : from.shape->runs) {
    for (Address next = read.begin; next < read.end;) {
      const std::uint64_t size = std::min(read.end - next, written->size() - filled);
      copy(source, from.base + next, to.base + written->begin + filled, size);
      next += size;
      filled += size;
      if (filled < written->size()) continue;
      ++written;
      filled = 0;
    }
  }
}

void KnownMemory::copy(const KnownMemory& source, Address from, Address to, std::uint64_t size) {
  forget(to, to + size);
  if (!source.may_hold(from, from + size)) return;
  const unsigned step = size % 4 == 0 ? 4 : 1;
  for (std::uint64_t i = 0; i < size; i += step) {
    const Datum datum = source.load(from + i, step);
    if (datum.known) store(to + i, step, datum);
  }
}

}  // namespace inflight::state
