#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include <array>
#include "op/cohort.h"
#include "op/op.h"
#include "op/wait_editor.h"
#include "text/source_file.h"

namespace inflight {

/// What a wave sees when it reads a barrier or a flag without waiting for it.
enum class Schedule : std::uint8_t {
  early,  ///< All that has been replayed so far.
  late,   ///< No more than it is sure to see, and atomics take their turns backwards.
};

/// The shape of one launch, and what each workgroup takes from a unit.
struct Launch {
  static constexpr std::uint32_t kMaxWorkgroups = 1U << 20;
  static constexpr std::uint32_t kMaxDevices = 4096;
  static constexpr std::uint32_t kMaxCluster = 16;

  std::string kernel;
  std::uint32_t devices = 1;
  std::uint32_t workgroups = 1;  ///< On each device.
  std::uint32_t waves = 1;       ///< In each workgroup.
  /// This many workgroups with consecutive numbers start together, and can share barriers.
  std::uint32_t cluster = 1;
  std::uint32_t vector_registers = 0;
  /// One past the highest register that any Op names.
  std::uint32_t register_limit = RegisterRange::kLimit;
  IdVector<SpaceId, std::uint64_t> scratchpad_bytes;
  /// Footprints may name another workgroup's scratchpad.
  bool peers_share_scratchpads = false;
  /// The waves of a workgroup may run on different units, and so share no cache.
  bool splits_workgroups = false;
  /// It runs on Machine::as_coprocessor().
  bool on_coprocessor = false;
  /// Scratchpads hold nothing of use until the launch writes it, and its Ops' values are followed.
  bool starts_unwritten = false;
  /// The code does not say how many registers it takes, nor what it spills.
  bool lacks_registers = false;
  /// If no grid was given: for each axis along which the code may read its place, the grid that
  /// gives it a neighbour there.
  std::vector<std::array<std::uint32_t, 3>> grids_with_neighbours = {};
  /// The code may read its place along the second or third axis of the grid.
  bool has_further_axes = false;
  /// The numbers of the semaphores that outlive it, and so need not end at 0.
  std::set<std::uint64_t> lasting_semaphores = {};
  /// Options, each a flag and its value, for other ways to run it that the kernel must be right
  /// for.
  std::vector<std::pair<std::string, std::string>> variants = {};
  /// The Ops are those that waves chose under this schedule, and fit no other.
  std::optional<Schedule> schedule = std::nullopt;

  std::uint32_t all_workgroups() const { return devices * workgroups; }
  WorkgroupIndex first_in_cluster(WorkgroupIndex member) const { return member - member % cluster; }
  /// The least scope with which two waves see one another's accesses to global memory.
  MemoryScope distance(WaveIndex a, WaveIndex b) const {
    if (a / waves / workgroups != b / waves / workgroups) return MemoryScope::system;
    if (a / waves / cluster != b / waves / cluster) return MemoryScope::device;
    if (a / waves != b / waves) return MemoryScope::cluster;
    return a != b && splits_workgroups ? MemoryScope::workgroup : MemoryScope::wave;
  }
};

/// The global addresses at which other waves, in step with this one, make its transfer too.
struct Companions {
  std::vector<Address> sources;
  std::vector<Address> destinations;
};

/// The Ops of one wave, made on demand.
class Stream {
 public:
  virtual ~Stream() = default;

  /// The Op stays valid until the next call. There is no call after End or GiveUp. Making an Op
  /// may read memory that other waves wrote, so ask only once the previous one has stopped
  /// blocking.
  virtual const Op& next() = 0;
  /// The same for one Op or more, in `room`. All but the last are compact, and so block nothing.
  virtual std::span<const Op* const> next_few(std::span<const Op*> room) {
    room.front() = &next();
    return room.first(1);
  }
  /// Hands back the value that the latest Op observed, for those that say they observe one.
  virtual void observe(std::int64_t /*value*/) {}
  /// For the latest Op, if the stream stands for several waves.
  virtual const Companions* companions() const { return nullptr; }

  /// Equal at two times if the wave is in the same state. Nothing if that cannot be told.
  virtual std::optional<std::uint64_t> state_digest() { return std::nullopt; }

 protected:
  /// A `next_few` for a final class whose `next` is worth inlining.
  template <typename Self>
  static std::span<const Op* const> fill(Self& self, std::span<const Op*> room) {
    auto place = room.begin();
    while (place != room.end()) {
      const Op& op = self.next();
      *place++ = &op;
      if (!op.compact) break;
    }
    return {room.begin(), place};
  }
};

/// A kind of finding, by the name that options and reports give it.
struct FindingKind {
  std::string_view name;
  std::string_view meaning;
};

/// What a front end has to say besides the Ops.
struct Remark {
  enum class Level : std::uint8_t { assumption, warning, incomplete, error };
  Level level = Level::assumption;
  std::string kind;
  unsigned line = 0;
  std::string message;
};

/// A wait, or one way out of a branch, and whether any wave came that way.
struct Waypoint {
  enum class Kind : std::uint8_t { wait, taken, not_taken };
  unsigned line = 0;
  Kind kind = Kind::wait;
  bool reached = false;
};

/// Some bytes of a buffer, counted from its start.
struct NamedBytes {
  std::string buffer;
  ByteRange bytes;
};

/// An option, and the place among its values of one 32-bit word.
struct WordOption {
  std::string flag;
  std::string key;
  std::uint64_t index = 0;
};

/// A line of the source that the input was compiled from.
struct Frame {
  std::string path;
  unsigned line = 0;

  auto operator<=>(const Frame&) const = default;
};

struct Outline;

/// One pass over a program, from fresh memory.
class Execution {
 public:
  virtual ~Execution() = default;

  /// One stream for each wave. They must not outlive the execution. The workgroups of a cluster
  /// start one after the other.
  virtual std::vector<std::unique_ptr<Stream>> start(WorkgroupIndex workgroup) = 0;
  /// Call before the next `start`, whose workgroup then leads these others. Null if it cannot.
  virtual std::shared_ptr<const Cohort> gather(WorkgroupIndex /*leader*/,
                                               std::span<const WorkgroupIndex> /*followers*/) {
    return nullptr;
  }
  virtual std::vector<Remark> remarks() const { return {}; }
  /// Whether some wave has gone one way where data that is not known could have sent it another.
  virtual bool has_guessed() const { return false; }
  /// Whether it has learnt something that the next execution will use from its start.
  virtual bool needs_another() const { return false; }
  /// A number that grows whenever a wave comes to a wait, a way out or a guess that none had
  /// before.
  virtual std::size_t novelties() const { return 0; }
  /// Those of all the code that the launch could have run, in order of line.
  virtual std::vector<Waypoint> waypoints() const { return {}; }
  /// The same code, a function at a time, for advice on what the replay did not show.
  virtual std::vector<std::shared_ptr<const Outline>> outlines() const { return {}; }
};

/// A parsed kernel bound to a launch and a machine. Sites and shapes live as long as it does.
class Program {
 public:
  virtual ~Program() = default;

  virtual const SourceFile& source() const = 0;
  virtual const Launch& launch() const = 0;
  virtual std::unique_ptr<Execution> execute() const = 0;

  // The rest lets reports speak the input's own language.

  /// "matmul.py:41", if the input says where a line was compiled from.
  virtual std::string origin(unsigned /*line*/) const { return {}; }
  /// The same with the calls that lead there, innermost first.
  virtual std::vector<Frame> frames(unsigned /*line*/) const { return {}; }
  /// How to make the compiler say so; empty if the input is its own source.
  virtual std::string way_to_frames() const { return {}; }
  /// Whether a wait was compiled from one that counts marks, which leave no instruction.
  virtual bool counts_marks(unsigned /*line*/) const { return false; }
  /// Those marks, between two lines that run one after the other.
  virtual unsigned marks_between(unsigned /*from*/, unsigned /*to*/) const { return 0; }
  virtual std::string buffer_name(std::uint64_t region) const = 0;
  /// For bytes of a scratchpad, if the input names its buffers rather than their addresses.
  virtual std::optional<NamedBytes> buffer_holding(SpaceId /*space*/, ByteRange /*bytes*/) const {
    return std::nullopt;
  }
  /// `workgroup` counts within a device.
  virtual std::string wave_name(std::uint32_t workgroup, std::uint32_t wave) const;
  virtual std::string barrier_name(std::uint32_t id) const = 0;
  virtual std::string semaphore_name(std::uint64_t index) const {
    return "semaphore " + std::to_string(index);
  }
  virtual std::string register_name(unsigned number) const;
  virtual std::string spell(const Wait& wait) const = 0;
  virtual std::string fence_name() const { return "a fence"; }
  /// What gives an access a scope.
  virtual std::string spell_scope(MemoryScope scope) const {
    return "scope " + std::string(kScopeNames[index_of(scope)]);
  }
  /// The cache maintenance that the machine has under this name.
  virtual std::string spell_upkeep(const std::string& operation, MemoryScope scope) const {
    return "access." + operation + " " + spell_scope(scope);
  }
  /// "give --arg 5=N", or why no option would help.
  virtual std::string remedy(InputSet /*unknown*/) const { return "the input does not give it"; }
  /// The options that would give those of the inputs that are numbers, such as "--arg 5={}".
  virtual std::vector<std::string> options_for(InputSet /*unknown*/) const { return {}; }
  /// How to give a word of global memory, if some option can.
  virtual std::optional<WordOption> option_for(Address /*word*/) const { return std::nullopt; }
  /// Null if the waits cannot be rewritten. It must not outlive the program.
  virtual std::unique_ptr<WaitEditor> wait_editor() const { return nullptr; }
};

inline std::string Program::wave_name(std::uint32_t workgroup, std::uint32_t wave) const {
  const std::string name = "wave " + std::to_string(wave);
  return launch().workgroups > 1 ? name + " of workgroup " + std::to_string(workgroup) : name;
}

inline std::string Program::register_name(unsigned number) const {
  return number < RegisterRange::kFirstVector
             ? "s" + std::to_string(number)
             : "v" + std::to_string(number - RegisterRange::kFirstVector);
}

}  // namespace inflight
