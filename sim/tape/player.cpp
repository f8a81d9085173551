#include "tape/player.h"

namespace inflight::tape {
namespace {

class Player final : public Stream {
 public:
  Player(const Tape& tape, const Tape::Track& track)
      : tape_(tape), passages_(track.passages), addresses_(track.addresses) {}

  const Op& next() override {
    if (next_ == end_) [[unlikely]]
      return begin_passage();
    const Op& op = **next_++;
    return op.is_interned ? op : with_addresses(op);
  }

  void add_companion(const Tape::Track& track) { others_.emplace_back(track.addresses); }
  const Companions* companions() const override { return others_.empty() ? nullptr : &companions_; }

 private:
  [[gnu::noinline]] const Op& begin_passage() {
    passage_ = static_cast<std::uint32_t>(passages_.read(passage_));
    next_ = tape_.passage(passage_).begin();
    end_ = tape_.passage(passage_).end();
    return next();
  }

  [[gnu::noinline]] const Op& with_addresses(const Op& op) {
    located_ = op;
    auto& transfer = std::get<Transfer>(located_.action);
    companions_.sources.clear();
    companions_.destinations.clear();
    for_each_global_side(*op.site, transfer, [&](Footprint& side, std::uint32_t key) {
      side.base = addresses_.read(key);
      std::vector<Address>& bases =
          &side == &transfer.source ? companions_.sources : companions_.destinations;
      for (SeriesReader& other : others_) bases.push_back(other.read(key));
    });
    return located_;
  }

  Tape::Passage::const_iterator next_;
  Tape::Passage::const_iterator end_;
  const Tape& tape_;
  std::uint32_t passage_ = 0;
  SeriesReader passages_;
  SeriesReader addresses_;
  Op located_;
  std::vector<SeriesReader> others_;
  Companions companions_;
};

class Playback final : public Execution {
 public:
  Playback(const Tape& tape, std::vector<Lockstep> locksteps, std::uint32_t cluster)
      : tape_(tape), locksteps_(std::move(locksteps)), cluster_(cluster) {}

  std::vector<std::unique_ptr<Stream>> start(WorkgroupIndex workgroup) override {
    const Lockstep lockstep =
        locksteps_.empty() ? Lockstep{workgroup} : locksteps_[workgroup / cluster_];
    std::vector<std::unique_ptr<Stream>> streams;
    for (std::uint32_t wave = 0; wave < tape_.waves_per_workgroup(); ++wave) {
      const auto track = [&](WorkgroupIndex first) -> const Tape::Track& {
        return tape_.track((first + workgroup % cluster_) * tape_.waves_per_workgroup() + wave);
      };
      auto player = std::make_unique<Player>(tape_, track(lockstep.front()));
      for (const WorkgroupIndex other : std::span(lockstep).subspan(1))
        player->add_companion(track(other));
      streams.push_back(std::move(player));
    }
    return streams;
  }

 private:
  const Tape& tape_;
  std::vector<Lockstep> locksteps_;
  std::uint32_t cluster_;
};

}  // namespace

std::unique_ptr<Execution> play(const Tape& tape) { return play(tape, {}, 1); }

std::unique_ptr<Execution> play(const Tape& tape, std::vector<Lockstep> locksteps,
                                std::uint32_t cluster) {
  return std::make_unique<Playback>(tape, std::move(locksteps), cluster);
}

}  // namespace inflight::tape
