#pragma once

#include <boost/container/flat_map.hpp>
#include <cstdint>
#include <vector>

namespace inflight::tape {

/// Expects the numbers that come under one key to go on in equal steps.
class Forecast {
 public:
  struct Trend {
    std::uint64_t last = 0;
    std::uint64_t step = 0;
    bool has_begun = false;

    std::uint64_t expected() const { return last + step; }
    void learn(std::uint64_t value) { *this = {value, has_begun ? value - last : 0, true}; }
  };

  Trend& operator[](std::uint32_t key) {
    // A loop asks for its keys in the same order each trip.
    latest_ = latest_ + 1 < trends_.size() ? latest_ + 1 : 0;
    if (latest_ >= trends_.size() || trends_.nth(latest_)->first != key)
      latest_ = trends_.index_of(trends_.try_emplace(key).first);
    return trends_.nth(latest_)->second;
  }

 private:
  boost::container::flat_map<std::uint32_t, Trend> trends_;
  std::size_t latest_ = 0;
};

/// A number that was not the one expected.
struct Surprise {
  std::uint64_t position = 0;
  std::uint64_t value = 0;

  auto operator<=>(const Surprise&) const = default;
};

/// Numbers, each under a key, of which only the surprises are stored. So a regular loop adds
/// nothing after its first trips. It must be read with the keys that it was written with.
using Series = std::vector<Surprise>;

class SeriesWriter {
 public:
  explicit SeriesWriter(Series& series) : series_(series) {}

  std::uint64_t expected(std::uint32_t key) { return forecast_[key].expected(); }
  /// Returns the bytes that it took.
  std::size_t write(std::uint32_t key, std::uint64_t value) {
    Forecast::Trend& trend = forecast_[key];
    const bool surprises = value != trend.expected();
    if (surprises) series_.push_back({position_, value});
    ++position_;
    trend.learn(value);
    return surprises ? sizeof(Surprise) : 0;
  }

 private:
  Series& series_;
  Forecast forecast_;
  std::uint64_t position_ = 0;
};

class SeriesReader {
 public:
  explicit SeriesReader(const Series& series) : next_(series.begin()), end_(series.end()) {}

  std::uint64_t read(std::uint32_t key) {
    Forecast::Trend& trend = forecast_[key];
    const bool surprises = next_ != end_ && next_->position == position_;
    ++position_;
    trend.learn(surprises ? (next_++)->value : trend.expected());
    return trend.last;
  }

 private:
  Series::const_iterator next_;
  Series::const_iterator end_;
  Forecast forecast_;
  std::uint64_t position_ = 0;
};

}  // namespace inflight::tape
