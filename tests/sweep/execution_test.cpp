#include <gmock/gmock.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "sweep/store.h"
#include "sweep/support.h"

namespace inflight::test {
namespace {

namespace fs = std::filesystem;
using testing::ContainsRegex;
using testing::HasSubstr;

template <typename Condition>
bool eventually(const Condition& holds) {
  for (int tries = 0; tries < 30'000 && !holds(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return holds();
}

class SweepExecution : public testing::Test, public SweepFolder {
 protected:
  /// Starts a sweep, and kills it once `is_time` holds.
  template <typename Condition>
  void kill_sweep(const std::string& line, int signal, const Condition& is_time) const {
    const pid_t pid = fork();
    if (pid == 0) _exit(sweep(line).status);
    EXPECT_TRUE(eventually(is_time));
    kill(pid, signal);
    int status = 0;
    waitpid(pid, &status, 0);
    EXPECT_TRUE(WIFSIGNALED(status));
  }

  /// A file that is written again gets a new inode.
  std::map<fs::path, ino_t> saved() const {
    std::map<fs::path, ino_t> files;
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(path("results"), absent)) {
      struct stat status = {};
      if (entry.path().extension() == ".json" && stat(entry.path().c_str(), &status) == 0)
        files[entry.path()] = status.st_ino;
    }
    return files;
  }
};

TEST_F(SweepExecution, ResumesAfterAKillWithNothingLostOrRepeated) {
  const std::string line =
      "~/ring.trace --vary DEPTH=1..8 --vary WORK=100..800:100 -j 2 --spread 0 --format csv";
  kill_sweep(line, SIGKILL, [&] { return saved().size() >= 5; });
  const auto before = saved();
  EXPECT_LT(before.size(), 64);
  const Process resumed = sweep(line);
  EXPECT_THAT(resumed.err, HasSubstr("of 64 results were saved by an earlier sweep"));
  EXPECT_THAT(saved(), testing::AllOf(testing::SizeIs(64), testing::IsSupersetOf(before)));
  EXPECT_EQ(resumed.out, sweep(line + " -j 1 --results ~/afresh").out);
}

TEST_F(SweepExecution, NeverServesAnOldResultForAChangedInput) {
  write("base.yaml", "extends: gfx1250\nmemory: {latency: 2000}");
  write("chip.yaml", "extends: base.yaml");
  std::string line = "~/ring.trace --config ~/chip.yaml";
  std::string before = sweep(line).out;
  const std::function<void()> changes[] = {
      [&] { write("ring.trace", replaced(std::string(kRing), "WORK = 1000", "WORK = 2000")); },
      [&] { write("base.yaml", "extends: gfx1250\nmemory: {latency: 3000}"); },
      [&] { line += " -D TILES=100"; },
      [&] { line += " --vary WORK=5"; },
      [&] { line.back() = '9'; },
  };
  for (const auto& change : changes) {
    EXPECT_THAT(sweep(line).err, HasSubstr("1 of 1 result"));
    change();
    const Process after = sweep(line);
    EXPECT_EQ(after.err, "");
    EXPECT_NE(std::exchange(before, after.out), after.out);
  }
  for (const auto& file : saved()) fs::resize_file(file.first, 40);
  EXPECT_EQ(sweep(line).out, before);
}

TEST_F(SweepExecution, ReadsAStoredResultOfItsOwnVersionOnly) {
  const std::string stored = project_file("tests/sweep/stored/result-1.json");
  const std::optional<sweep::Result> result = sweep::read_result(write("1.json", stored));
  ASSERT_TRUE(result);
  EXPECT_EQ(result->status, sweep::Status::hazard);
  EXPECT_EQ(result->cycles, 214321);
  EXPECT_EQ(result->stalls.at("ds"), 10200);
  EXPECT_FALSE(
      sweep::read_result(write("2.json", replaced(stored, "\"version\":1", "\"version\":2"))));
  for (const std::string key : {"\"occupancy\":", "\"ds\":"}) {
    EXPECT_FALSE(sweep::decode_result(replaced(stored, key, key + "0."))) << key;
    EXPECT_FALSE(sweep::decode_result(replaced(stored, key, key + "-"))) << key;
  }
}

TEST_F(SweepExecution, BuildsEachFileOnceWithNoShell) {
  write("compile",
        "echo \"$1 $3\" >>log; [ $1 != 3 ] || { echo 'k.c:1: error: too deep'; exit 1; }\n"
        "sed \"s/DEPTH = 2/DEPTH = $1/\" ring.trace >\"$2\"\n");
  write("study.yaml",
        "version: 1\nfiles: 'k{D}.trace'\nvary: {D: 1..3, memory.latency: [100, 900]}\n"
        "build: [sh, compile, '{D}', '{file}', '{TEXT}']\n"
        "with: {TEXT: ['=\"</script>''; touch x $(touch x) {D}']}\n");
  const Process process = sweep("~/study.yaml -j 1");
  EXPECT_EQ(process.status, 3) << process.err;
  EXPECT_THAT(process.out, ContainsRegex(" 2 +900 +[0-9,]+ .* clean"));
  EXPECT_THAT(process.out,
              HasSubstr("build failed: sh ended with status 1: k.c:1: error: too deep"));
  const std::string text = " =\"</script>'; touch x $(touch x) {D}\n";
  EXPECT_EQ(read_bytes(path("log")), "1" + text + "2" + text + "3" + text);
  EXPECT_FALSE(fs::exists(path("x")));
  EXPECT_THAT(sweep("~/ring.trace --build absent-compiler").out,
              HasSubstr("build failed: cannot run absent-compiler"));
}

TEST_F(SweepExecution, LeavesNoProcessBehindWhenKilledOrOutOfTime) {
  write("compile", "sleep 600 & echo $! >\"$1.new\"; mv \"$1.new\" \"$1\"; wait\n");
  const auto has_ended = [&] {
    const std::string process = "/proc/" + std::string(trim(read_bytes(path("pid"))));
    std::error_code gone;  // a zombie has no program
    return fs::read_symlink(process + "/exe", gone).empty();
  };
  const std::string line = "~/ring.trace --build 'sh ~/compile ~/pid'";
  for (const int signal : {SIGTERM, SIGKILL}) {
    kill_sweep(line, signal, [&] { return fs::exists(path("pid")); });
    EXPECT_TRUE(eventually(has_ended));
    fs::remove(path("pid"));
  }
  EXPECT_THAT(sweep(line + " --timeout 1").out, HasSubstr("build failed: stopped after 1 s"));
  EXPECT_TRUE(!fs::exists(path("pid")) || eventually(has_ended));
}

TEST_F(SweepExecution, KeepsItsResultsWithinTheLimitAndLeavesOtherFilesAlone) {
  const std::string own = write("results/notes.txt", std::string(100'000, 'x'));
  EXPECT_EQ(sweep("~/ring.trace --vary WORK=1..20 --spread 0 --results-limit 20KiB").status, 0);
  EXPECT_THAT(saved().size(), testing::AllOf(testing::Gt(0), testing::Lt(20)));
  EXPECT_TRUE(fs::exists(own));
}

TEST_F(SweepExecution, TakesABuiltFileFromStandardOutput) {
  const Process process =
      sweep("~/k{N}.trace --vary N=5,6 --build 'sed s/200/{N}/ ~/ring.trace > {file}'");
  EXPECT_EQ(process.status, 0) << process.err;
  EXPECT_TRUE(fs::exists(path("k6.trace")));
}

}  // namespace
}  // namespace inflight::test
