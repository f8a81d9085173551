// libFuzzer targets; INFLIGHT_FUZZ names one. An InputError is the only acceptable way to fail.
#include <cstdlib>
#include <functional>
#include <map>

#include "cause/diagnosis.h"
#include "cause/known_file.h"
#include "config/build_machine.h"
#include "frontend/amdgpu/object/bundles.h"
#include "frontend/amdgpu/object/elf_file.h"
#include "frontend/ptx/ptxas/cubin.h"
#include "launch/option_values.h"
#include "replay/formats.h"
#include "replay/replay.h"
#include "report/json_report.h"
#include "report/text_report.h"
#include "support/files.h"
#include "sweep/store.h"
#include "sweep/study.h"

namespace inflight::test {
namespace {

template <typename Error = InputError>
void may_refuse(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
  }
}

const TemporaryFolder& scratch() {
  static const TemporaryFolder kFolder;
  return kFolder;
}

/// The model runs in a child, whose crash or stray exception comes back as an error with no file.
void check_and_time(replay::Outcome& outcome, const check::Options& options) {
  try {
    replay::add_check_and_timing(outcome, options);
  } catch (const InputError& error) {
    if (outcome.result.finished && error.where().file.empty()) throw std::logic_error(error.what());
    throw;
  }
}

/// The first line holds options, and the rest is a file, which goes all the way to its reports.
void replay_input(const std::string& bytes, bool is_timed) {
  const std::string options = bytes.substr(0, bytes.find('\n'));
  launch::Request request;
  may_refuse([&] {
    may_refuse<TextError>([&] { launch::apply_options(request, launch::split_words(options)); });
    const auto input =
        replay::parse_input(std::make_shared<SourceFile>("input", bytes.substr(options.size())));
    report::json_info(*input);
    replay::Outcome outcome = replay::bind(input, request);
    // A large launch is slow without being at fault.
    request.check.instruction_limit =
        std::min<std::uint64_t>(3000, 50'000 / outcome.program->launch().all_workgroups());
    request.check.tracked_bytes_limit = 256 << 20;
    is_timed ? check_and_time(outcome, request.check) : replay::add_check(outcome, request.check);
    cause::diagnose(outcome, request.check);
    report::text_report(outcome, report::Style());
    report::json_report(outcome);
  });
}

void check_input(const std::string& bytes) { replay_input(bytes, false); }
void time_input(const std::string& bytes) { replay_input(bytes, true); }

void read_settings(const std::string& bytes) {
  const std::string path = scratch().write("settings", bytes);
  may_refuse([&] { config::build_machine(config::Settings::load(path)); });
  may_refuse([&] { sweep::load_study(path); });
  may_refuse([&] { sweep::read_result(path); });
  may_refuse([&] {
    const SourceFile file("known", bytes);
    cause::with_known(file, cause::read_known(file));
  });
  may_refuse([&] {
    may_refuse<TextError>([&] {
      launch::Request request;
      launch::apply_options(request, launch::split_words(bytes));
    });
  });
}

/// A code object, a cubin, and the files beside a listing in a Triton cache.
void read_objects(const std::string& bytes) {
  may_refuse<TextError>([&] {
    for (const std::string& object : amdgpu::code_objects_in(bytes)) amdgpu::read_elf(object);
  });
  may_refuse<TextError>([&] { ptx::read_cubin(bytes); });
  const std::string listing = scratch().write("k.amdgcn", "k:\ns_endpgm\n");
  const bool is_json = bytes.starts_with('{');
  scratch().write("k.json", is_json ? bytes : R"({"name": "k", "num_warps": 1, "shared": 0})");
  scratch().write("k.ttir", is_json ? "" : bytes);
  may_refuse([&] { report::json_info(*replay::open_input(listing)); });
}

using Target = void (*)(const std::string&);

const std::map<std::string, Target> kTargets = {
    {"amdgpu", check_input}, {"macros", check_input},  {"ptx", check_input},
    {"mosaic", check_input}, {"trace", check_input},   {"settings", read_settings},
    {"timing", time_input},  {"objects", read_objects}};

}  // namespace
}  // namespace inflight::test

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const auto kTarget = inflight::test::kTargets.at(std::getenv("INFLIGHT_FUZZ"));
  kTarget({data, size});
  return 0;
}
