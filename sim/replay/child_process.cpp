#include "replay/child_process.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>

namespace inflight::replay {
namespace {

int checked(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

[[noreturn]] void serve(const std::function<std::string()>& work, int pipe, pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(EXIT_FAILURE);
  int status = EXIT_SUCCESS;
  std::string answer;
  try {
    answer = work();
  } catch (const std::exception& error) {
    answer = error.what();
    status = EXIT_FAILURE;
  }
  std::FILE* const out = fdopen(pipe, "w");
  std::fwrite(answer.data(), 1, answer.size(), out);
  // Not exit(): the parent's buffers and destructors are the parent's to run.
  _exit(std::fclose(out) == 0 ? status : EXIT_FAILURE);
}

std::string read_all(int pipe) {
  std::string bytes;
  std::array<char, 1 << 14> buffer{};
  while (const ssize_t count = TEMP_FAILURE_RETRY(read(pipe, buffer.data(), buffer.size()))) {
    bytes.append(buffer.data(), checked(static_cast<int>(count), "read"));
  }
  close(pipe);
  return bytes;
}

}  // namespace

std::string run_in_child(const std::function<std::string()>& work) {
  std::array<int, 2> ends{};
  checked(pipe(ends.data()), "pipe");
  const pid_t parent = getpid();
  const pid_t child = checked(fork(), "fork");
  if (child == 0) serve(work, ends[1], parent);
  close(ends[1]);
  std::string answer = read_all(ends[0]);
  int status = 0;
  checked(static_cast<int>(TEMP_FAILURE_RETRY(waitpid(child, &status, 0))), "waitpid");
  if (WIFSIGNALED(status)) {
    throw std::runtime_error(std::string("the simulation died: ") + strsignal(WTERMSIG(status)));
  }
  if (WEXITSTATUS(status) != EXIT_SUCCESS) throw std::runtime_error(answer);
  return answer;
}

}  // namespace inflight::replay
