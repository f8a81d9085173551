#include "cause/source_units.h"

#include <algorithm>

#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::cause {

namespace {

using Entries = std::span<const History::Entry>;
using EntryKind = History::Entry::Kind;

constexpr std::string_view kGroupWait = "wait_group(";

bool raises(const History::Entry& entry, CounterId counter) {
  return (entry.kind == EntryKind::transfer || entry.kind == EntryKind::copy) &&
         entry.counter == counter;
}

/// The most marks that a wait can leave open if it may leave `count` transfers. A compiler takes
/// the least over all the ways to the wait.
std::uint32_t marks_within(std::uint32_t count, const check::WaitUse& wait, Entries entries,
                           const Program& program) {
  std::vector<std::uint32_t> issued_at_marks;
  std::uint32_t issued = 0;
  std::ptrdiff_t fewest = PTRDIFF_MAX;
  for (std::size_t i = 1; i < entries.size(); ++i) {
    if (entries[i].line != entries[i - 1].line)
      issued_at_marks.insert(issued_at_marks.end(),
                             program.marks_between(entries[i - 1].line, entries[i].line), issued);
    issued += raises(entries[i], wait.counter) ? entries[i].amount : 0;
    if (entries[i].line != wait.line) continue;
    const auto oldest = std::ranges::lower_bound(issued_at_marks, issued - std::min(issued, count));
    fewest = std::min(fewest, std::max<std::ptrdiff_t>(issued_at_marks.end() - oldest - 1, 0));
  }
  return static_cast<std::uint32_t>(fewest);
}

/// The commonest number of transfers between two waits. A commit leaves no instruction, but a
/// pipeline makes one for each wait.
std::uint32_t usual_group(CounterId counter, Entries entries) {
  std::map<std::uint32_t, std::size_t> sizes;
  std::optional<std::uint32_t> size;
  for (const History::Entry& entry : entries) {
    if (size && raises(entry, counter)) *size += entry.amount;
    if (entry.kind != EntryKind::wait || entry.counter != counter) continue;
    if (size > 0U) ++sizes[*size];
    size = 0;
  }
  const auto commonest =
      std::ranges::max_element(sizes, {}, [](const auto& entry) { return entry.second; });
  return commonest == sizes.end() ? 0 : commonest->first;
}

std::optional<check::SourceWait> in_groups(const check::WaitUse& wait, std::string_view text,
                                           Entries entries, const Machine& machine) {
  text.remove_prefix(text.find(kGroupWait) + kGroupWait.size());
  const std::int64_t written = parse_integer(trim(text.substr(0, text.find(')')))).value_or(0);
  const bool is_certain =
      machine.counters[wait.counter].counts_groups || (written > 0 && wait.value % written == 0);
  const std::uint32_t group = machine.counters[wait.counter].counts_groups ? 1
                              : is_certain ? wait.value / written
                                           : usual_group(wait.counter, entries);
  if (group == 0 || wait.value % group != 0) return std::nullopt;
  return check::SourceWait{"wait_group", wait.value / group, *wait.loosest / group,
                           is_certain ? 0 : group};
}

}  // namespace

bool has_own_units(const Sources& sources, unsigned line) {
  return sources.program().counts_marks(line) ||
         (!sources.of(line).empty() && contains(sources.of(line).front().text, kGroupWait));
}

std::optional<check::SourceWait> in_own_units(const check::WaitUse& wait, const Sources& sources,
                                              const History& history, const Machine& machine) {
  for (const auto& [wave, entries] : history.waves) {
    // The compiler's own waits, on other counters, may stand at the same line of the source.
    const auto is_copy = [&](const History::Entry& entry) {
      return entry.kind == EntryKind::copy && entry.counter == wait.counter;
    };
    if (std::ranges::count(entries, wait.line, &History::Entry::line) == 0 ||
        std::ranges::none_of(entries, is_copy))
      continue;
    const Program& program = sources.program();
    if (!program.counts_marks(wait.line))
      return in_groups(wait, sources.of(wait.line).front().text, entries, machine);
    return check::SourceWait{"wait_asyncmark", marks_within(wait.value, wait, entries, program),
                             marks_within(*wait.loosest, wait, entries, program)};
  }
  return std::nullopt;
}

}  // namespace inflight::cause
