#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "process/child_process.h"
#include "sweep/points.h"
#include "sweep/store.h"

namespace inflight::sweep {

/// Hears of each job once, in any order. `was_saved` tells a result of an earlier sweep.
using OnResult = std::function<void(std::size_t job, Result result, bool was_saved)>;

/// Runs jobs somewhere. It saves each result as it comes, and runs nothing that is saved already.
class Executor {
 public:
  virtual ~Executor() = default;
  virtual void run(std::span<const Job> jobs, const OnResult& on_result) const = 0;
};

/// A process for each job, on this machine.
class LocalExecutor final : public Executor {
 public:
  LocalExecutor(const Store& store, process::ChildLimits limits) : store_(store), limits_(limits) {}

  void run(std::span<const Job> jobs, const OnResult& on_result) const override {
    settle(jobs, true, on_result);
  }
  /// Reports only the jobs that need no replay, and returns the others.
  std::vector<std::size_t> look_up(std::span<const Job> jobs, const OnResult& on_result) const {
    return settle(jobs, false, on_result);
  }

 private:
  std::vector<std::size_t> settle(std::span<const Job> jobs, bool may_run,
                                  const OnResult& on_result) const;

  const Store& store_;
  process::ChildLimits limits_;
};

struct SlurmOptions {
  std::size_t points_per_task = 16;
  std::vector<std::string> sbatch;  ///< Further arguments for sbatch.
};

/// A Slurm job array. The nodes must see this program, the inputs and the store at the same paths.
class SlurmExecutor final : public Executor {
 public:
  SlurmExecutor(const Store& store, process::ChildLimits limits, SlurmOptions options)
      : store_(store), limits_(limits), options_(std::move(options)) {}

  void run(std::span<const Job> jobs, const OnResult& on_result) const override;
  /// What a task of the array does, on its node.
  static void run_task(const std::string& folder, std::size_t task, unsigned at_once);

 private:
  const Store& store_;
  process::ChildLimits limits_;
  SlurmOptions options_;
};

}  // namespace inflight::sweep
