// The sweep leaves a manifest in a new folder of the store. Each task of the array runs its share
// of the manifest as a local sweep would, and leaves a file there for each job, which the sweep
// collects.

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "process/held_signals.h"
#include "process/tool.h"
#include "sweep/executor.h"
#include "text/numbers.h"
#include "text/output_file.h"
#include "text/source_file.h"
#include "text/strings.h"

namespace inflight::sweep {

// How jobs reach the nodes, which run this very program; nothing is kept in this form.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Variable, name, value, is_placeholder)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, file, options, variables)

namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t kMaxTasks = 1000;  // Slurm's default MaxArraySize allows no more
constexpr auto kFolderInterval = 250ms;
constexpr auto kQueueInterval = 5s;
/// A controller that is busy or restarting fails to answer, while its jobs run on.
constexpr auto kLongestSilence = 30min;

// Paths reach the script as arguments, so no shell reads them.
constexpr std::string_view kScript =
    "#!/bin/sh\n"
    "exec \"$1\" sweep \"$2\" --slurm-task \"$SLURM_ARRAY_TASK_ID\" -j \"$SLURM_CPUS_ON_NODE\"\n";

struct Manifest {
  std::string store;
  double seconds = 0;
  std::size_t tasks = 1;
  std::vector<Job> jobs;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, store, seconds, tasks, jobs)

std::string result_path(const fs::path& folder, std::size_t job) {
  return folder / fmt::format("{}.json", job);
}

/// One submitted manifest, from its folder's making to its removal.
class JobArray {
 public:
  using OnArrival = std::function<void(std::size_t, Result)>;

  JobArray(const Manifest& manifest, OnArrival on_arrival)
      : manifest_(manifest),
        on_arrival_(std::move(on_arrival)),
        name_(fmt::format("inflight-{:08x}", std::random_device()())),
        folder_(fs::path(manifest.store) / name_) {
    for (std::size_t job = 0; job < manifest.jobs.size(); ++job) missing_.insert(job);
  }

  void run(const std::vector<std::string>& sbatch_arguments) {
    process::HeldSignals signals;
    fs::create_directory(folder_);
    try {
      submit(sbatch_arguments);
      follow(signals);
    } catch (const std::exception&) {
      signals.wait(0ms);
      abandon();
      throw;
    }
    // The logs stay if they have something to explain.
    if (missing_.empty()) remove_folder();
    for (const std::size_t job : missing_) {
      on_arrival_(job, crashed_.contains(job)
                           ? crashed_.at(job)
                           : Result{Status::crashed,
                                    fmt::format("its Slurm task ended first; see {}/{}.log",
                                                folder_.string(), job % manifest_.tasks)});
    }
  }

 private:
  void submit(const std::vector<std::string>& arguments) {
    std::string packed;
    nlohmann::json::to_cbor(manifest_, packed);
    write_file(folder_ / "manifest", packed);
    write_file(folder_ / "task.sh", kScript);
    const std::string logs = boost::replace_all_copy(folder_.string(), "%", "%%") + "/%a.log";
    // A task that is pre-empted starts again, and passes over what it has saved.
    std::vector<std::string> words = {"sbatch", "--requeue", "--open-mode=append"};
    words.insert(words.end(), arguments.begin(), arguments.end());
    words.insert(words.end(), {"--parsable", "--job-name=" + name_,
                               fmt::format("--array=0-{}", manifest_.tasks - 1), "--output=" + logs,
                               folder_ / "task.sh", fs::read_symlink("/proc/self/exe"), folder_});
    // "JOB;CLUSTER", if the arguments or the environment named clusters to choose from.
    const std::string answer = process::output_of({words});
    if (const std::size_t mark = answer.rfind(';'); mark != std::string::npos)
      cluster_ = trim(std::string_view(answer).substr(mark + 1));
  }

  process::ToolCall about_array(std::vector<std::string> words) const {
    words.push_back("--name=" + name_);
    if (!cluster_.empty()) words.push_back("--clusters=" + cluster_);
    return {words};
  }

  bool has_left_queue() {
    try {
      const bool is_listed =
          contains(process::output_of(about_array({"squeue", "--all", "--format=%j"})), name_);
      last_answer_ = Clock::now();
      return !is_listed;
    } catch (const std::runtime_error&) {
      if (Clock::now() > last_answer_ + kLongestSilence) throw;
      return false;
    }
  }

  void follow(process::HeldSignals& signals) {
    for (auto next_query = Clock::now() + kQueueInterval; !missing_.empty(); collect_listed()) {
      if (signals.wait(kFolderInterval)) throw std::runtime_error("interrupted");
      if (Clock::now() < next_query) continue;
      next_query = Clock::now() + kQueueInterval;
      if (!has_left_queue()) continue;
      // By name, since a network file system may list a folder as it was a while ago.
      for (const std::size_t job : std::set(missing_)) collect(job);
      return;
    }
  }

  void collect_listed() {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) {
      if (entry.path().extension() != ".json") continue;
      if (const auto job = parse_integer(entry.path().stem().string())) collect(*job);
    }
  }

  void collect(std::size_t job) {
    if (!missing_.contains(job)) return;
    std::optional<Result> result = read_result(result_path(folder_, job));
    if (!result) return;
    // Pre-emption kills a point as a crash would, and the task may yet run it again.
    if (result->status == Status::crashed) return void(crashed_[job] = std::move(*result));
    missing_.erase(job);
    on_arrival_(job, std::move(*result));
  }

  void abandon() const {
    remove_folder();
    try {
      process::run_tool(about_array({"scancel"}));
    } catch (const std::exception&) {
      // The first failure is the one to tell, and a task that finds no manifest ends by itself.
      return;
    }
  }

  void remove_folder() const {
    std::error_code in_use;
    fs::remove_all(folder_, in_use);
  }

  const Manifest& manifest_;
  OnArrival on_arrival_;
  std::string name_;
  fs::path folder_;
  std::set<std::size_t> missing_;
  std::map<std::size_t, Result> crashed_;
  std::string cluster_;
  Clock::time_point last_answer_ = Clock::now();
};

}  // namespace

void SlurmExecutor::run(std::span<const Job> jobs, const OnResult& on_result) const {
  const std::vector<std::size_t> unsettled =
      LocalExecutor(store_, limits_).look_up(jobs, on_result);
  if (unsettled.empty()) return;
  Manifest manifest{store_.folder(), limits_.seconds,
                    std::min(kMaxTasks, divide_up(unsettled.size(), options_.points_per_task))};
  for (const std::size_t job : unsettled) manifest.jobs.push_back(jobs[job]);
  JobArray(manifest, [&](std::size_t job, Result result) {
    on_result(unsettled[job], std::move(result), false);
  }).run(options_.sbatch);
}

void SlurmExecutor::run_task(const std::string& folder, std::size_t task, unsigned at_once) {
  const auto manifest = nlohmann::json::from_cbor(read_bytes(folder + "/manifest")).get<Manifest>();
  // Every n-th job rather than a block, since neighbours take much the same time.
  std::vector<Job> share;
  for (std::size_t job = task; job < manifest.jobs.size(); job += manifest.tasks) {
    share.push_back(manifest.jobs[job]);
  }
  const Store store(manifest.store);
  LocalExecutor(store, {at_once, manifest.seconds})
      .run(share, [&](std::size_t index, const Result& result, bool /*was_saved*/) {
        write_file(result_path(folder, task + index * manifest.tasks), encode(result));
      });
}

}  // namespace inflight::sweep
