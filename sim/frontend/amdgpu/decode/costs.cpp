#include "frontend/amdgpu/decode/decoder.h"

#include <cmath>

#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::amdgpu {
namespace {

bool is_transcendental(std::string_view name) {
  if (!consume_prefix(name, "v_s_")) consume_prefix(name, "v_");
  return is_one_of(name.substr(0, name.find('_')),
                   {"exp", "log", "rcp", "rsq", "sqrt", "sin", "cos", "tanh"});
}

/// A mixed-format instruction runs at the rate of its wider operand.
std::string_view mixed_rate_key(const Syntax& syntax) {
  const auto bits_of = [&](std::string_view format, std::string_view gfx9_format) {
    if (const auto* named = syntax.find(format))
      return named->value.empty() ? '8' : named->value.back();
    const auto* numbered = syntax.find(gfx9_format);
    const std::int64_t number =
        numbered != nullptr ? parse_integer(numbered->value).value_or(0) : 0;
    return number < 2 ? '8' : (number < 4 ? '6' : '4');
  };
  const char widest = std::max(bits_of("matrix_a_fmt", "cbsz"), bits_of("matrix_b_fmt", "blgp"));
  return widest == '4' ? "f4" : (widest == '6' ? "f6" : "f8f6f4");
}

/// The key of `flops` for the operand type that ends the mnemonic.
std::string_view rate_key(const Syntax& syntax) {
  const std::string_view name = syntax.name;
  if (name.ends_with("f8f6f4")) return mixed_rate_key(syntax);
  if (name.ends_with("f4")) return "f4";
  if (name.ends_with("i8") || name.ends_with("iu8") || name.ends_with("iu4")) return "i8";
  if (name.ends_with('8')) return "f8";
  if (name.ends_with("f64")) return "f64";
  if (name.ends_with("xf32")) return "xf32";
  return name.ends_with("f32") ? "f32" : "f16";
}

/// From the MxNxK in the mnemonic, and its count of blocks if it has one.
struct MatrixShape {
  std::array<double, 3> sizes = {1, 1, 1};
  double blocks = 1;

  explicit MatrixShape(std::string_view name) {
    const auto number = [](std::string_view text) {
      const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
      return static_cast<double>(std::min<std::int64_t>(parse_integer(digits).value_or(1), 1024));
    };
    for (const std::string_view word : split(name, '_')) {
      const std::vector<std::string_view> parts = split(word, 'x');
      if (parts.size() == sizes.size()) std::ranges::transform(parts, sizes.begin(), number);
      if (word.ends_with('b')) blocks = number(word);
    }
  }
  double results() const { return sizes[0] * sizes[1] * blocks; }
};

double matrix_cycles(const Syntax& syntax, const Machine::Pipe& pipe,
                     const Generation& generation) {
  auto rate = pipe.flops.find(rate_key(syntax));
  if (rate == pipe.flops.end() && rate_key(syntax) == "f6") rate = pipe.flops.find("f4");
  if (rate == pipe.flops.end()) rate = pipe.flops.find(rate_key(syntax) == "f8f6f4" ? "f8" : "f16");
  if (rate == pipe.flops.end()) return 0;
  const MatrixShape shape(syntax.name);
  const bool is_sparse = contains(syntax.name, "wmmac") || contains(syntax.name, "smfmac");
  const double cycles = (is_sparse ? 1 : 2) * shape.results() * shape.sizes[2] / rate->second;
  if (!generation.pads_short_matrices) return cycles;
  // In the ISA guides' tables an MFMA with a short K is no faster than the next: it takes at least
  // a cycle for each of its M rows, and one for every 32 results.
  return std::max({cycles, shape.sizes[0], shape.results() / 32});
}

}  // namespace

Compute cost_of(const Syntax& syntax, Unit unit, const Target& target) {
  if (unit == Unit::vector && is_transcendental(syntax.name)) unit = Unit::transcendental;
  const Machine::Pipe& pipe = target.machine.pipes[target.pipe(unit)];
  Compute compute{target.pipe(unit), pipe.cycles};
  if (unit == Unit::matrix) {
    const double cycles = std::min(1e9, std::ceil(matrix_cycles(syntax, pipe, target.generation)));
    compute.cycles = std::max(compute.cycles, static_cast<std::uint32_t>(cycles));
  } else {
    compute.holds_wave = target.generation.runs_one_instruction_at_once && pipe.cycles > 1;
  }
  return compute;
}

}  // namespace inflight::amdgpu
