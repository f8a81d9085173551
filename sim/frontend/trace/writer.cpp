#include "frontend/trace/writer.h"

#include <fmt/core.h>

#include "frontend/trace/outline.h"
#include "text/numbers.h"

namespace inflight::trace {

void Writer::add(WaveIndex wave, const Op& op) {
  // `sync` says both halves of a rendezvous.
  const auto* await = std::get_if<AwaitValue>(&op.action);
  if (await != nullptr && await->variable.kind == SyncVariable::Kind::rendezvous) return;
  Op marked = op;
  if (auto* const transfer = std::get_if<Transfer>(&marked.action);
      transfer != nullptr && equal_lines_.contains(op.site->line))
    transfer->contents.terms = std::make_shared<const std::vector<std::uint64_t>>(1, 1);
  const std::string line = fmt::format("{}@{} {}\n", indent(), op.site->line, spelling_.of(marked));
  bytes_ += line.size();
  if (++ops_ > kMaxOps || bytes_ > SourceFile::kMaxBytes / 2) {
    throw InputError({program_.source().name()},
                     fmt::format("a written trace is limited to {} operations and {}; give smaller "
                                 "arguments or a smaller grid",
                                 with_commas(kMaxOps), format_size(SourceFile::kMaxBytes / 2)));
  }
  WaveText& text = waves_[wave];
  text.lines += line;
  text.ended = std::holds_alternative<End>(op.action) || std::holds_alternative<GiveUp>(op.action);
}

void Writer::mark_incomplete(std::string_view reason) {
  remarks_ += fmt::format("incomplete {}\n", in_quotes(reason));
}

void Writer::mark_schedule(Schedule schedule) {
  remarks_ += schedule == Schedule::late ? "schedule late\n" : "schedule early\n";
}

std::string Writer::indent() const {
  const Launch& launch = program_.launch();
  return std::string(2 + (launch.workgroups > 1 ? 2 : 0) + (launch.devices > 1 ? 2 : 0), ' ');
}

std::string Writer::header() const {
  const Launch& launch = program_.launch();
  std::string text = fmt::format(
      "# What {} of {} executed. @N marks what came from line N.\n"
      "# To replay it on a changed chip, give the same --config and --set again.\n"
      "version {}\nchip {}\n",
      in_quotes(launch.kernel), in_quotes(program_.source().name()), kFormatVersion, machine_.name);
  if (launch.on_coprocessor) text += "coprocessor\n";
  if (launch.splits_workgroups) text += "split\n";
  if (launch.devices > 1) text += fmt::format("devices {}\n", launch.devices);
  text += fmt::format("grid {}\nwaves {}\n", launch.workgroups, launch.waves);
  if (launch.cluster > 1) text += fmt::format("cluster {}\n", launch.cluster);
  if (launch.vector_registers > 0) text += fmt::format("registers {}\n", launch.vector_registers);
  return text + "\n" + spelling_.declarations() + remarks_;
}

std::string Writer::text() const {
  const Launch& launch = program_.launch();
  std::string text = header();
  for (const auto& [index, wave] : waves_) {
    const WorkgroupIndex workgroup = index / launch.waves;
    const bool opens_workgroup = index % launch.waves == 0;
    std::string margin;
    const auto open = [&](std::string_view role, std::uint32_t number, bool is_new) {
      if (is_new) text += fmt::format("{}{} {}:\n", margin, role, number);
      margin += "  ";
    };
    text += '\n';
    if (launch.devices > 1) open("device", workgroup / launch.workgroups, opens_workgroup);
    if (launch.workgroups > 1) open("workgroup", workgroup % launch.workgroups, opens_workgroup);
    open("wave", index % launch.waves, true);
    text += wave.lines;
    if (!wave.ended) text += margin + "give_up \"the wave had not ended when this was written\"\n";
  }
  return text;
}

}  // namespace inflight::trace
