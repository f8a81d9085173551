#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "op/program.h"

namespace inflight {

struct Machine;
namespace explore {
class Search;
}

using Dim3 = std::array<std::uint32_t, 3>;

inline std::uint64_t volume(const Dim3& size) { return std::uint64_t{size[0]} * size[1] * size[2]; }

/// The values that an option may take: `least`, and so on in steps up to `most`.
struct Range {
  std::string flag;
  std::string key;
  std::int64_t least = 0;
  std::int64_t most = 0;
  std::int64_t step = 1;
  bool is_assumed = false;

  std::uint64_t count() const { return (static_cast<std::uint64_t>(most) - least) / step + 1; }
  std::int64_t at(std::uint64_t position) const {
    return static_cast<std::int64_t>(least + position * step);
  }
};

/// The lanes that take a branch, or that a mask switches off, for each time that this is not
/// known. The last entry stays.
using BranchSides = std::vector<std::uint64_t>;
constexpr std::uint64_t kAllTaken = UINT64_MAX;

/// What `--branch` says of one line.
struct BranchChoice {
  BranchSides of_all;
  std::map<WaveIndex, BranchSides> by_wave = {};
};

/// What the user says about a launch. docs/cli.md describes each.
struct LaunchOptions {
  std::string kernel;
  std::optional<Dim3> block;
  std::optional<Dim3> grid;
  std::optional<Dim3> cluster;
  bool fill_chip = false;
  std::optional<std::uint64_t> shared_bytes;
  std::optional<std::uint32_t> devices;
  /// For PTX, what only its assembler knows: a thread's registers, and the bytes that it spills.
  std::optional<std::uint32_t> thread_registers;
  std::optional<std::uint32_t> spilled_bytes;
  /// Pairs of parameters that are one buffer.
  std::vector<std::pair<std::string, std::string>> aliases;
  /// For Mosaic, what its text leaves out: the axis that cores share out, and how many operands are
  /// outputs.
  std::optional<std::uint32_t> split_axis;
  std::optional<std::uint32_t> outputs;
  std::map<std::string, std::string> parameters;
  std::map<std::string, std::string> arguments;
  /// By index, names that the code lacks and that options accept. An empty one is not known.
  std::vector<std::string> argument_names;
  std::map<std::string, std::vector<std::int32_t>> data;
  /// By key and device. It takes the place of `data` there.
  std::map<std::pair<std::string, std::uint32_t>, std::vector<std::int32_t>> device_data;
  /// Arguments that were given as files.
  std::map<std::string, std::string> argument_bytes;
  std::map<std::uint32_t, std::uint32_t> argument_words;
  std::map<std::string, std::uint32_t> registers;
  std::map<unsigned, BranchChoice> branches;  ///< By line.
  /// The options that were given as `any:`. Each has its least value above.
  std::vector<Range> ranges;
  /// If not empty, a formula of the arguments for each axis, which gives `grid` its size.
  std::vector<std::string> grid_formulas;
  /// What the launch leaves open is given a plausible value, and the report says which.
  bool assume = false;
  std::map<std::string, std::string> tensor_maps;
  /// No flag sets this. Tests turn it off, to hold an interpreter's shortcuts to its plain paths.
  bool takes_shortcuts = true;
  /// Nor this. If set, executions follow terms, and leave their forks to it.
  explore::Search* search = nullptr;
};

struct ArgumentInfo {
  std::string name;
  std::string kind;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  bool is_float = false;   ///< The file says so. Most do not say.
  bool may_point = false;  ///< It seems to be a number, but is a pointer if it is given data.
};

struct KernelInfo {
  std::string name;
  std::string kind;
  unsigned line = 0;
  std::vector<ArgumentInfo> arguments;
  /// Whatever else the file says about it, as names and values.
  std::vector<std::pair<std::string, std::string>> facts;
};

/// A parsed file, before a kernel, a launch or a chip is chosen.
class Input {
 public:
  virtual ~Input() = default;

  virtual std::string format() const = 0;
  /// The config that the file names, if any.
  virtual std::string target() const = 0;
  /// If no config has that name, the one most like it, if any.
  virtual std::string nearest_target() const { return {}; }
  virtual std::vector<KernelInfo> kernels() const = 0;
  /// All the text that it was read from, or that tools made of that.
  virtual std::vector<std::string_view> texts() const = 0;
  /// The text whose lines findings name. Only a file of several code objects needs the arguments.
  virtual std::string_view listing(const std::string& /*isa*/,
                                   const std::string& /*kernel*/) const {
    return texts().front();
  }
  /// The input and the machine must outlive the program.
  virtual std::unique_ptr<Program> bind(const Machine& machine,
                                        const LaunchOptions& options) const = 0;
};

}  // namespace inflight
