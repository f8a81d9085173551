#include "process/tool.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <algorithm>
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/io.hpp>
#include <boost/process/search_path.hpp>
#include <boost/process/start_dir.hpp>
#include <cstdio>
#include <cstring>
#include <memory>
#include <system_error>

#include "process/held_signals.h"
#include "text/source_file.h"
#include "text/strings.h"

namespace inflight::process {
namespace {

namespace bp = boost::process;

/// A file with no name, which cannot fill up and block as a pipe can.
class Spool {
 public:
  explicit Spool(std::string_view bytes = {}) : file_(std::tmpfile(), &std::fclose) {
    if (!file_ || (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, get()) != 1) ||
        std::fseek(get(), 0, SEEK_SET) != 0) {
      throw std::system_error(errno, std::generic_category(), "a temporary file");
    }
  }

  std::FILE* get() const { return file_.get(); }
  std::string bytes() const { return read_bytes(fmt::format("/dev/fd/{}", fileno(get()))); }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// Runs in the child. It leads a new process group, so that one signal ends all that it starts.
void confine(const std::optional<ToolLimits>& limits) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const sigset_t none{};
  sigprocmask(SIG_SETMASK, &none, nullptr);
  if (!limits) return;
  const auto limit = [](auto resource, rlim_t most) {
    const rlimit both{most, most};
    setrlimit(resource, &both);
  };
  limit(RLIMIT_CPU, limits->cpu_seconds);
  limit(RLIMIT_DATA, limits->memory_bytes);
  limit(RLIMIT_FSIZE, limits->output_bytes);
  limit(RLIMIT_CORE, 0);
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

bool is_on_path(const std::string& program) { return !bp::search_path(program).empty(); }

ToolOutput run_tool(const ToolCall& call) {
  const std::string& name = call.words.front();
  const boost::filesystem::path program = contains(name, "/") ? name : bp::search_path(name);
  if (program.empty()) throw std::runtime_error("cannot run " + name + ": it is not on PATH");
  const Spool in(call.input);
  const Spool out;
  const Spool err;
  // Boost 1.74's own `args` takes the front() of an empty argument.
  std::vector<std::string> words = call.words;
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  const auto set_up = [&](auto& executor) {
    executor.cmd_line = arguments.data();
    confine(call.limits);
  };
  HeldSignals signals;
  bp::child child;
  try {
    child = bp::child(program, bp::start_dir(call.folder.empty() ? "." : call.folder),
                      (bp::std_in < in.get()), (bp::std_out > out.get()), (bp::std_err > err.get()),
                      bp::extend::on_exec_setup(set_up));
  } catch (const bp::process_error& error) {
    throw std::system_error(error.code(), "cannot run " + name);
  }
  while (child.running()) {
    if (signals.wait(std::chrono::milliseconds(5))) kill(-child.id(), SIGKILL);
  }
  const int ending = child.native_exit_code();
  return {WIFSIGNALED(ending) ? WTERMSIG(ending) : 0, WEXITSTATUS(ending), out.bytes(),
          err.bytes()};
}

std::string output_of(const ToolCall& call) {
  ToolOutput output = run_tool(call);
  if (output.succeeded()) return std::move(output.out);
  const std::string printed = output.out + "\n" + output.err;
  const std::string_view gist = gist_of(printed);
  throw std::runtime_error(fmt::format("{} {}{}{}", call.words.front(),
                                       output.signal != 0
                                           ? fmt::format("died ({})", strsignal(output.signal))
                                           : fmt::format("ended with status {}", output.status),
                                       gist.empty() ? "" : ": ", gist));
}

}  // namespace inflight::process
