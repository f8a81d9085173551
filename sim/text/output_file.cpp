#include "text/output_file.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <functional>
#include <random>

#include "text/error.h"

namespace inflight {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

void require(bool succeeded, const std::string& path) {
  if (!succeeded) throw InputError({path}, fmt::format("cannot write: {}", std::strerror(errno)));
}

/// Puts off signals for as long as it lives.
class Uninterrupted {
 public:
  Uninterrupted() {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before_);
  }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted() { sigprocmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

fs::path resolved(const std::string& path) {
  std::error_code error;
  const fs::path full = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? fs::path(path) : full;
}

/// A new file in the folder of `target`, whose name lasts as long as this does.
class Scrap {
 public:
  Scrap(const fs::path& target, const std::string& shown_as)
      : name(target.parent_path() / fmt::format(".inflight-{:08x}", std::random_device()())),
        file(std::fopen(name.c_str(), "w+xe"), &std::fclose) {
    require(file != nullptr, shown_as);
  }
  ~Scrap() { unlink(name.c_str()); }

 private:
  Uninterrupted uninterrupted_;

 public:
  fs::path name;
  File file;
};

/// Refuses what may not be written, which a rename would replace regardless.
fs::file_status writable_status(const std::string& path) {
  std::error_code absent;
  const fs::file_status status = fs::status(path, absent);
  if (path.empty()) throw InputError("the name of an output file is empty");
  if (fs::is_directory(status)) throw InputError({path}, "cannot write: Is a directory");
  require(!fs::exists(status) || access(path.c_str(), W_OK) == 0, path);
  return status;
}

void put(std::FILE* file, std::string_view bytes, const std::string& path) {
  require(std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size(), path);
}

void replace(const std::string& path, const std::function<void(std::FILE*)>& fill) {
  const fs::file_status status = writable_status(path);
  if (fs::is_other(status)) {
    const File device(std::fopen(path.c_str(), "we"), &std::fclose);
    require(device != nullptr, path);
    fill(device.get());
    require(std::fflush(device.get()) == 0, path);
    return;
  }
  const fs::path target = resolved(path);
  Scrap scrap(target, path);
  fill(scrap.file.get());
  require(std::fclose(scrap.file.release()) == 0, path);
  if (fs::exists(status)) fs::permissions(scrap.name, status.permissions());
  require(std::rename(scrap.name.c_str(), target.c_str()) == 0, path);
}

File nameless_file_for(const std::string& path) {
  const bool is_device = fs::is_other(writable_status(path));
  return std::move(Scrap(is_device ? fs::temp_directory_path() / "" : resolved(path), path).file);
}

}  // namespace

void write_file(const std::string& path, std::string_view bytes) {
  replace(path, [&](std::FILE* file) { put(file, bytes, path); });
}

OutputFile::OutputFile(std::string path)
    : path_(std::move(path)), draft_(nameless_file_for(path_)) {}

void OutputFile::write(std::string_view bytes) { put(draft_.get(), bytes, path_); }

void OutputFile::flush() { require(std::fflush(draft_.get()) == 0, path_); }

void OutputFile::commit() {
  flush();
  replace(path_, [&](std::FILE* file) {
    std::array<char, 1 << 16> block{};
    off_t offset = 0;
    while (const ssize_t count = pread(fileno(draft_.get()), block.data(), block.size(), offset)) {
      require(count > 0, path_);
      put(file, {block.data(), static_cast<std::size_t>(count)}, path_);
      offset += count;
    }
  });
}

void require_unused(const std::string& output, const std::vector<std::string>& others) {
  for (const std::string& other : others) {
    if (!same_file(output, other)) continue;
    throw InputError({output}, "this command also reads or writes that file; give another name");
  }
}

bool same_file(const std::string& one, const std::string& other) {
  std::error_code absent;
  return resolved(one) == resolved(other) || fs::equivalent(one, other, absent);
}

}  // namespace inflight
