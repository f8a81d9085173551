#include "frontend/amdgpu/llvm_tools.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/io.hpp>
#include <boost/process/search_path.hpp>
#include <cstdio>
#include <memory>
#include <system_error>

#include "text/source_file.h"

namespace inflight::amdgpu {
namespace {

namespace process = boost::process;

constexpr int kFirstWithAllChips = 22;
constexpr rlim_t kMaxSeconds = 60;
constexpr rlim_t kMaxMemory = rlim_t{4} << 30;

/// A distribution's plain name is often an old release, so a new enough number goes first.
boost::filesystem::path find_tool(const std::string& name, const Location& where) {
  constexpr int kNewest = 40;
  constexpr int kOldest = 17;
  for (int version = kNewest; version >= kOldest; --version) {
    auto path = version == kFirstWithAllChips - 1 ? process::search_path(name) : "";
    if (path.empty()) path = process::search_path(fmt::format("{}-{}", name, version));
    if (!path.empty()) return path;
  }
  throw InputError(where, fmt::format("reading this needs {0}, which is not on PATH; install LLVM "
                                      "{1} or later (on Debian, llvm-{1}) or add ROCm's llvm/bin",
                                      name, kFirstWithAllChips));
}

/// A file with no name, which cannot fill up and block as a pipe can.
class Spool {
 public:
  explicit Spool(std::string_view bytes = "") : file_(std::tmpfile(), &std::fclose) {
    if (!file_ || std::fwrite(bytes.data(), 1, bytes.size(), get()) != bytes.size() ||
        std::fseek(get(), 0, SEEK_SET) != 0) {
      throw std::system_error(errno, std::generic_category(), "a temporary file");
    }
  }

  std::FILE* get() const { return file_.get(); }
  std::string bytes() const { return read_bytes(fmt::format("/dev/fd/{}", fileno(get()))); }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// Three lines of `.rept` can ask for any amount of work.
void confine_child() {
  const auto limit = [](auto resource, rlim_t most) {
    const rlimit both{most, most};
    setrlimit(resource, &both);
  };
  limit(RLIMIT_CPU, kMaxSeconds);
  limit(RLIMIT_DATA, kMaxMemory);
  limit(RLIMIT_FSIZE, SourceFile::kMaxBytes);
  limit(RLIMIT_CORE, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
}

}  // namespace

ToolOutput run_llvm_tool(const std::string& name, const std::vector<std::string>& arguments,
                         std::string_view input, const Location& where) {
  const boost::filesystem::path tool = find_tool(name, where);
  const Spool in(input);
  const Spool out;
  const Spool err;
  process::child child(tool, process::args(arguments), (process::std_in < in.get()),
                       (process::std_out > out.get()), (process::std_err > err.get()),
                       process::extend::on_exec_setup([](auto&) { confine_child(); }));
  child.wait();
  if (WIFSIGNALED(child.native_exit_code())) {
    throw InputError(
        where,
        fmt::format("{} died on this file. It may be older than LLVM {}, or have needed more "
                    "than {} s, {} GiB of memory or {} MiB of output",
                    tool.string(), kFirstWithAllChips, kMaxSeconds, kMaxMemory >> 30,
                    SourceFile::kMaxBytes >> 20));
  }
  return {child.exit_code() == 0, out.bytes(), err.bytes()};
}

}  // namespace inflight::amdgpu
