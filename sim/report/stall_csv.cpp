#include "report/formats.h"

#include <fmt/core.h>

#include <map>

#include "report/csv.h"
#include "report/style.h"
#include "text/numbers.h"
#include "text/strings.h"

namespace inflight::report {
namespace {

struct Losses {
  Cycle stall = 0;
  Cycle idle = 0;  // before the instruction could be tried at all
  std::string main_cause;
};

std::map<unsigned, Losses> losses_by_line(const profile::Profile& profile) {
  std::map<unsigned, Losses> lines;
  for (const profile::LineStall& stall : profile.line_stalls) {
    Losses& losses = lines[stall.line];
    const bool is_idle = is_one_of(stall.cause, {"dependency", "issue_slot", "branch"});
    (is_idle ? losses.idle : losses.stall) += stall.cycles;
    if (losses.main_cause.empty()) losses.main_cause = stall.cause;
  }
  return lines;
}

std::string instruction_in(std::string_view line) {
  constexpr std::size_t kLongest = 400;
  return printable(line.substr(0, std::min(line.find("//"), line.find(';'))), kLongest);
}

/// A disassembly gives it in a comment: "// 000000001900: BF850001".
std::string address_in(std::string_view line) {
  const std::size_t comment = line.find("// ");
  if (comment == std::string_view::npos) return {};
  line.remove_prefix(comment + 3);
  const auto address = parse_integer(fmt::format("0x{}", line.substr(0, line.find(':'))));
  return address && contains(line, ":") ? std::to_string(*address) : "";
}

std::string records_of(const replay::Outcome& outcome, const profile::LineTally& tally) {
  const Program& program = *outcome.program;
  std::map<unsigned, Losses> losses = losses_by_line(*outcome.profile);
  std::string text = csv_record({"CodeObj", "Vaddr", "Instruction", "Hitcount", "Latency", "Stall",
                                 "Idle", "Source", "Line", "Cause"});
  for (unsigned number = 1; number < tally.lines().size(); ++number) {
    const profile::LineTally::Line& ran = tally.lines()[number];
    if (ran.hits == 0 && !losses.contains(number)) continue;
    const Losses& lost = losses[number];
    const std::string_view line = program.source().line(number);
    text += csv_record({"0", address_in(line), instruction_in(line), std::to_string(ran.hits),
                        std::to_string(ran.issue_cycles + lost.stall), std::to_string(lost.stall),
                        std::to_string(lost.idle), program.origin(number), std::to_string(number),
                        lost.main_cause});
  }
  return text;
}

}  // namespace

Picture stall_csv(const replay::SetOutcome& outcomes, std::uint32_t /*shown_workgroups*/,
                  OutputFile& file) {
  return {nullptr,
          [&](const profile::LineTally& tally) { file.write(records_of(outcomes.whole, tally)); }};
}

}  // namespace inflight::report
