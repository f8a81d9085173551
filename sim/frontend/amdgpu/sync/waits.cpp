#include "frontend/amdgpu/sync/waits.h"

#include <fmt/core.h>

#include <bit>

#include "frontend/amdgpu/sync/alu_waits.h"
#include "text/scanner.h"
#include "text/strings.h"

namespace inflight::amdgpu {
namespace {

using Fields = std::vector<std::pair<std::string, std::int64_t>>;

/// `s_waitcnt vmcnt(1) lgkmcnt(0)`, or the same as a number.
Fields combined_fields(const Syntax& syntax, const Listing& listing) {
  if (syntax.operands.empty()) throw TextError("s_waitcnt needs an operand");
  if (!contains(lower_case(syntax.operands.front()), "cnt")) {
    const std::int64_t bits = listing.evaluate(syntax.operands.front());
    return {{"vm", (bits >> 14 & 3) << 4 | (bits & 15)}, {"lgkm", bits >> 8 & 15}};
  }
  Fields fields;
  for (const std::string_view operand : syntax.operands) {
    for (Scanner scanner(operand); !scanner.at_end(); scanner.accept("&")) {
      const std::string field = lower_case(scanner.name("a counter"));
      scanner.expect("(");
      const std::int64_t count = listing.evaluate(trim(scanner.take(scanner.rest().find(')'))));
      scanner.expect(")");
      if (field != "expcnt") fields.emplace_back(field.substr(0, field.rfind("cnt")), count);
    }
  }
  return fields;
}

/// `s_wait_dscnt N`, or `s_wait_loadcnt_dscnt N` with the first counter in bits 15:8.
Fields named_fields(std::string_view counters, const Syntax& syntax, const Listing& listing) {
  if (syntax.operands.size() != 1)
    throw TextError(fmt::format("{} takes one operand", syntax.mnemonic));
  const std::int64_t bits = listing.evaluate(syntax.operands.front());
  if (consume_suffix(counters, "cnt_ds"))
    return {{std::string(counters), bits >> 8 & 0xff}, {"ds", bits & 0xff}};
  return {{std::string(counters), bits}};
}

/// The export count is not modelled, so it is carried over: "expcnt(0)", or nothing.
std::string export_field(const Syntax& syntax, const Listing& listing) {
  if (!contains(lower_case(syntax.operands.front()), "cnt")) {
    const std::int64_t count = listing.evaluate(syntax.operands.front()) >> 4 & 7;
    return count == 7 ? "" : fmt::format("expcnt({})", count);
  }
  for (const std::string_view operand : syntax.operands) {
    const std::size_t begin = lower_case(operand).find("expcnt");
    if (begin == std::string::npos) continue;
    return std::string(operand.substr(begin, operand.find(')', begin) + 1 - begin));
  }
  return {};
}

std::string respell_combined(const Syntax& syntax, const std::vector<Wait>& waits,
                             const Target& target, const Listing& listing) {
  std::vector<std::string> fields;
  for (const Wait& wait : waits) {
    const Machine::Counter& counter = target.machine.counters[wait.counter];
    // As a number, the instruction gave all ones to the counters that it did not wait for.
    if (wait.count < counter.max)
      fields.push_back(fmt::format("{}cnt({})", counter.name, wait.count));
  }
  if (const std::string exports = export_field(syntax, listing); !exports.empty()) {
    fields.insert(fields.begin() + (!fields.empty() && fields[0].starts_with("vm") ? 1 : 0),
                  exports);
  }
  // gfx9 counts any instruction as a wait state between two that need some, so one must stay.
  return fields.empty() ? "s_nop 0" : fmt::format("{} {}", syntax.mnemonic, join(fields, " "));
}

}  // namespace

std::optional<std::vector<Wait>> decode_waits(const Syntax& syntax, const Target& target,
                                              const Listing& listing) {
  if (is_alu_wait(syntax)) return decode_alu_waits(syntax, target, listing);
  const auto& counters = target.machine.counters;
  std::string_view name = syntax.name;
  Fields fields;
  if (name == "s_wait_idle") {
    for (const auto& counter : counters) fields.emplace_back(counter.name, 0);
  } else if (name == "s_waitcnt") {
    fields = combined_fields(syntax, listing);
  } else if (consume_prefix(name, "s_wait_") && consume_suffix(name, "cnt")) {
    fields = named_fields(name, syntax, listing);
  } else {
    return std::nullopt;
  }

  std::vector<Wait> waits;
  for (const auto& [field, count] : fields) {
    const std::optional<CounterId> counter = find_named(counters, field);
    if (!counter) return std::nullopt;
    // The assembler takes any 16 bits, and the hardware reads as many as its field has. A config
    // with a wider counter has a wider field.
    const std::uint32_t encoded = field == "km" ? 31 : field == "lgkm" ? 15 : 63;
    const std::uint32_t mask = std::bit_ceil(std::max(encoded, counters[*counter].max) + 1) - 1;
    waits.push_back({*counter, static_cast<std::uint32_t>(count) & mask});
  }
  return waits;
}

std::string spell_wait(const Wait& wait, const Target& target) {
  if (const auto spelt = spell_alu_wait(wait, target)) return *spelt;
  const std::string& counter = target.machine.counters[wait.counter].name;
  return target.generation.has_one_wait_for_all_counters
             ? fmt::format("s_waitcnt {}cnt({})", counter, wait.count)
             : fmt::format("s_wait_{}cnt {:#x}", counter, wait.count);
}

std::string respell_waits(const Syntax& syntax, const std::vector<Wait>& waits,
                          const Target& target, const Listing& listing) {
  if (is_alu_wait(syntax)) return respell_alu_waits(syntax, waits, target, listing);
  if (syntax.name == "s_waitcnt") return respell_combined(syntax, waits, target, listing);
  if (waits.empty()) return {};
  if (waits.size() == 1 && syntax.name.ends_with("cnt_dscnt")) return spell_wait(waits[0], target);
  const std::uint32_t bits =
      waits.size() == 1 ? waits[0].count : waits[0].count << 8 | waits[1].count;
  const std::string_view old = syntax.operands.front();
  const bool is_decimal = waits.size() == 1 && old.find_first_not_of("0123456789") == old.npos;
  return std::string(syntax.mnemonic.data(), old.data()) +
         (is_decimal ? std::to_string(bits) : fmt::format("{:#x}", bits));
}

}  // namespace inflight::amdgpu
