#include "frontend/amdgpu/waits.h"

#include <fmt/core.h>

#include <bit>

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

}  // namespace

std::optional<std::vector<Wait>> decode_waits(const Syntax& syntax, const Target& target,
                                              const Listing& listing) {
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
  const std::string& counter = target.machine.counters[wait.counter].name;
  return target.is_gfx9 ? fmt::format("s_waitcnt {}cnt({})", counter, wait.count)
                        : fmt::format("s_wait_{}cnt {:#x}", counter, wait.count);
}

}  // namespace inflight::amdgpu
