#include "frontend/amdgpu/terms/instruction_forms.h"

#include "frontend/amdgpu/asm/syntax.h"
#include "text/strings.h"

namespace inflight::amdgpu {

const InstructionForm& InstructionForms::of(std::uint32_t statement, std::size_t half) {
  const auto [entry, is_new] = forms_.try_emplace({statement, half});
  InstructionForm& form = entry->second;
  if (!is_new) return form;

  const std::string_view text = listing_.statements()[statement].text;
  const std::size_t pair = text.find("::");
  const Syntax syntax = split_instruction(half == 0 ? text.substr(0, pair) : text.substr(pair + 2));
  form.name = syntax.name;
  // An accumulating form differs only in where its third source is named.
  std::string meaning = syntax.name == "v_fmac_f32" ? "v_fma_f32" : syntax.name;
  bool is_plain = true;
  for (const auto& [name, value] : syntax.modifiers) {
    const bool picks_lanes =
        name.starts_with("row_") ||
        is_one_of(name, {"quad_perm", "bank_mask", "bound_ctrl", "dpp8", "fi"});
    if (picks_lanes) {
      form.lanes += name + std::string(value);
      continue;
    }
    meaning += " " + name + ":" + std::string(value);
    is_plain = false;
  }
  const auto mentions = [&](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts,
                               [&](std::string_view part) { return contains(syntax.name, part); });
  };
  form.meaning = {explore::digest_of(meaning),
                  is_plain &&
                      mentions({"_add_f", "_mul_f", "_max_", "_min_", "_fma_f", "_fmac_f"}) &&
                      !mentions({"mix"})};
  form.is_lanewise =
      syntax.name.starts_with("v_") &&
      !mentions({"lane", "mbcnt", "mma", "mfma", "movrel", "cvt_scale_", "swap", "prng"}) &&
      form.lanes.empty();
  return form;
}

}  // namespace inflight::amdgpu
