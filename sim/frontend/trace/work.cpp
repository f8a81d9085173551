// Statements that keep a wave or a pipe busy, or end the wave.

#include <fmt/core.h>

#include <cmath>

#include "frontend/trace/reader.h"
#include "frontend/trace/wave.h"
#include "text/strings.h"

namespace inflight::trace {
namespace {

using Effect = Step::Effect;

/// After "flops": the pipe's rate for ".TYPE", or else for 16-bit floats, or else its only one.
double flops_a_cycle(Reader& in, const Machine::Pipe& pipe) {
  const std::string type = in.accept(".") ? in.keyword("an operand type") : "";
  if (type.empty() && pipe.flops.size() == 1) return pipe.flops.begin()->second;
  std::vector<std::string> accepted = {type};
  if (is_one_of(type, {"", "f16", "bf16"})) accepted = {type, "f16", "bf16"};
  for (const std::string& name : accepted) {
    if (const auto rate = pipe.flops.find(name); rate != pipe.flops.end()) return rate->second;
  }
  std::vector<std::string> types;
  types.reserve(pipe.flops.size());
  for (const auto& rate : pipe.flops) types.push_back("flops." + rate.first);
  throw TextError(fmt::format("the {} pipe has no such rate; give cycles{}{}", pipe.name,
                              types.empty() ? "" : " or ", join(types)));
}

Effect work(Reader& in, bool holds_wave) {
  Compute compute{.pipe = require_named(in.machine.pipes, "pipe", in.keyword("a pipe")),
                  .holds_wave = holds_wave};
  const Machine::Pipe& pipe = in.machine.pipes[compute.pipe];
  Expression amount(pipe.cycles);
  double rate = 1;
  if (in.accept_comma_before_register()) {
    in.registers(in.step.reads);
  } else if (in.accept(",")) {
    amount = in.expression();
    if (in.accept_keyword("flops")) {
      rate = flops_a_cycle(in, pipe);
    } else {
      in.accept_keyword("cycles");
    }
    if (in.accept_comma_before_register()) in.registers(in.step.reads);
  }
  in.clauses({{"jumps", [&] { compute.jumps = true; }}});
  return [=](Wave& wave) {
    const auto done = static_cast<double>(require_within(wave(amount), 0, INT64_MAX, "the work"));
    Compute sized = compute;
    sized.cycles = require_unsigned<std::uint32_t>(
        static_cast<std::int64_t>(std::min(std::ceil(done / rate), 0x1p62)),
        "the number of cycles");
    wave.emit(sized);
  };
}

Effect branch(Reader& in) {
  const PipeId pipe = require_named(in.machine.pipes, "pipe", "control");
  return [pipe](Wave& wave) { wave.emit(Compute{.pipe = pipe, .jumps = true}); };
}

Effect sleep(Reader& in) {
  return [cycles = in.expression()](Wave& wave) {
    wave.emit(Sleep{require_unsigned<std::uint32_t>(wave(cycles), "the number of cycles")});
  };
}

Effect give_up(Reader& in) {
  return [reason = in.quoted()](Wave& wave) { wave.emit(GiveUp{reason}); };
}

constexpr Statement kWorkStatements[] = {
    {"compute", [](Reader& in) { return work(in, true); }},
    {"issue", [](Reader& in) { return work(in, false); }},
    {"branch", branch},
    {"sleep", sleep},
    {"give_up", give_up},
    {"end", [](Reader& /*in*/) -> Effect { return [](Wave& wave) { wave.end(); }; }},
};

}  // namespace

std::span<const Statement> work_statements() { return kWorkStatements; }

}  // namespace inflight::trace
