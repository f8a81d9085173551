#include "frontend/amdgpu/sync/alu_waits.h"

#include <fmt/core.h>

#include "text/scanner.h"
#include "text/strings.h"

namespace inflight::amdgpu {

namespace {

struct AluField {
  std::string_view name;
  std::optional<CounterId> Target::* counter;
  unsigned shift;
  std::uint32_t all;
};

constexpr AluField kAluFields[] = {{"depctr_va_vdst", &Target::result_counter, 12, 15},
                                   {"depctr_vm_vsrc", &Target::source_counter, 2, 7}};

/// Empty if the operand is a number.
std::vector<std::pair<std::string, std::string_view>> named_alu_fields(const Syntax& syntax) {
  std::vector<std::pair<std::string, std::string_view>> fields;
  if (!contains(lower_case(syntax.operands.front()), "depctr_")) return fields;
  for (const std::string_view operand : syntax.operands) {
    for (Scanner scanner(operand); !scanner.at_end(); scanner.accept("&")) {
      std::string name = lower_case(scanner.name("a counter"));
      scanner.expect("(");
      fields.emplace_back(std::move(name), trim(scanner.take(scanner.rest().find(')'))));
      scanner.expect(")");
    }
  }
  return fields;
}

}  // namespace

bool is_alu_wait(const Syntax& syntax) {
  return is_one_of(syntax.name, {"s_wait_alu", "s_waitcnt_depctr"}) && !syntax.operands.empty();
}

std::optional<std::vector<Wait>> decode_alu_waits(const Syntax& syntax, const Target& target,
                                                  const Listing& listing) {
  const auto named = named_alu_fields(syntax);
  std::vector<Wait> waits;
  for (const AluField& field : kAluFields) {
    std::int64_t count =
        named.empty() ? listing.evaluate(syntax.operands.front()) >> field.shift : field.all;
    for (const auto& [name, value] : named)
      count = name == field.name ? listing.evaluate(value) : count;
    if (const auto counter = target.*field.counter; counter && (count & field.all) != field.all)
      waits.push_back({*counter, static_cast<std::uint32_t>(count) & field.all});
  }
  return waits.empty() ? std::nullopt : std::optional(waits);
}

std::string respell_alu_waits(const Syntax& syntax, const std::vector<Wait>& waits,
                              const Target& target, const Listing& listing) {
  const auto count_in = [&](const AluField& field) {
    const auto wait = std::ranges::find(waits, target.*field.counter, &Wait::counter);
    return wait == waits.end() ? field.all : std::min(wait->count, field.all);
  };
  std::string operand;
  const auto named = named_alu_fields(syntax);
  for (const auto& [name, value] : named) {
    const auto* const field = std::ranges::find(kAluFields, name, &AluField::name);
    if (field == std::end(kAluFields)) {
      operand += fmt::format(" {}({})", name, value);
    } else if (count_in(*field) != field->all) {
      operand += fmt::format(" {}({})", name, count_in(*field));
    }
  }
  if (named.empty()) {
    auto bits = static_cast<std::uint16_t>(listing.evaluate(syntax.operands.front()));
    for (const AluField& field : kAluFields)
      bits = static_cast<std::uint16_t>((bits & ~(field.all << field.shift)) | count_in(field)
                                                                                   << field.shift);
    operand = fmt::format(" {:#x}", bits);
  }
  return operand.empty() ? "" : std::string(syntax.mnemonic) + operand;
}

std::optional<std::string> spell_alu_wait(const Wait& wait, const Target& target) {
  for (const AluField& field : kAluFields) {
    if (target.*field.counter == wait.counter)
      return fmt::format("s_wait_alu {}({})", field.name, wait.count);
  }
  return std::nullopt;
}

}  // namespace inflight::amdgpu
