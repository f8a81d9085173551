#include "report/formats.h"

#include "report/json_report.h"
#include "report/text_report.h"

namespace inflight::report {
namespace {

constexpr Format kFormats[] = {
    {"text", [](const auto& outcomes,
                const auto& how) { return text_report(outcomes, how.style, how.detail); }},
    {"json", [](const auto& outcomes, const auto& /*how*/) { return json_report(outcomes); }},
    {"sarif", sarif_report},
};

Picture signal_dump(const replay::SetOutcome& /*outcomes*/, std::uint32_t /*shown_workgroups*/,
                    OutputFile& file) {
  return {.vcd = [&file](std::string_view text) { file.write(text); }};
}

constexpr PictureFormat kPictures[] = {
    {"--html", "Write a page with the listing, its stalls and a timeline", false, run_page},
    {"--timeline", "Write a timeline for Perfetto", true, perfetto},
    {"--stall-csv", "Write each instruction's stalls, in rocprofv3's columns", true, stall_csv},
    {"--vcd", "Write the signals of scratchpads, barriers and counters", true, signal_dump},
};

}  // namespace

std::span<const Format> formats() { return kFormats; }
std::span<const PictureFormat> picture_formats() { return kPictures; }

}  // namespace inflight::report
