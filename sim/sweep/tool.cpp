#include "sweep/tool.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <memory>
#include <system_error>

#include "text/source_file.h"
#include "text/strings.h"

namespace inflight::sweep {
namespace {

using namespace std::chrono_literals;

/// Starts the program as the leader of a new process group.
pid_t spawn(std::vector<std::string> words, const std::string& folder, int output) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  if (!folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

  pid_t pid = 0;
  const int error =
      posix_spawnp(&pid, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + words[0]);
  return pid;
}

/// The first line that speaks of an error, or else the last.
std::string_view gist_of(std::string_view output) {
  const std::vector<std::string_view> lines = split(trim(output), '\n');
  for (const std::string_view line : lines) {
    if (contains(line, "error:")) return line;
  }
  return lines.back();
}

}  // namespace

HeldSignals::HeldSignals() {
  sigemptyset(&held_);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM, SIGCHLD}) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&held_, signal);
  }
  sigprocmask(SIG_BLOCK, &held_, &before_);
}

HeldSignals::~HeldSignals() {
  sigprocmask(SIG_SETMASK, &before_, nullptr);
  if (caught_ != 0) std::raise(caught_);
}

bool HeldSignals::wait(std::chrono::milliseconds most) {
  const timespec timeout{most / 1s, most % 1s / 1ns};
  const int signal = sigtimedwait(&held_, nullptr, &timeout);
  if (signal > 0 && signal != SIGCHLD) caught_ = signal;
  return caught_ != 0;
}

std::string run_tool(const std::vector<std::string>& words, const std::string& folder) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> log(std::tmpfile(), &std::fclose);
  if (!log) throw std::system_error(errno, std::generic_category(), "tmpfile");
  HeldSignals signals;
  const pid_t pid = spawn(words, folder, fileno(log.get()));
  int status = 0;
  while (waitpid(pid, &status, WNOHANG) == 0) {
    if (signals.wait(1s)) kill(-pid, SIGKILL);
  }
  std::string output = read_bytes(fmt::format("/proc/self/fd/{}", fileno(log.get())));
  if (status == 0) return output;
  const std::string_view gist = gist_of(output);
  throw std::runtime_error(
      fmt::format("{} {}{}{}", words[0],
                  WIFSIGNALED(status) ? fmt::format("died ({})", strsignal(WTERMSIG(status)))
                                      : fmt::format("ended with status {}", WEXITSTATUS(status)),
                  gist.empty() ? "" : ": ", gist));
}

}  // namespace inflight::sweep
