#pragma once

#include "frontend/trace/reader.h"

namespace inflight::trace {

/// "on device D workgroup W": another workgroup. A part left out is the wave's own.
class Peer {
 public:
  Peer() = default;
  /// Reads nothing unless the cursor is at "on".
  explicit Peer(Reader& in);

  bool given() const { return device_ || workgroup_; }
  WorkgroupIndex operator()(const Wave& wave) const;

 private:
  std::optional<Expression> device_;
  std::optional<Expression> workgroup_;
};

/// Some bytes of one space: a piece of a buffer, or several in braces.
class Place {
 public:
  explicit Place(Reader& in);

  const Buffer& buffer() const { return *pieces_.front().buffer; }
  SpaceId space() const { return buffer().space; }
  bool is_remote() const { return peer_.given(); }
  Footprint operator()(const Wave& wave) const;
  /// The dimensions that the subscripts leave, the last in bytes. The place must be one run of
  /// whole elements.
  std::vector<std::uint64_t> shape(const Wave& wave) const;

 private:
  struct Subscript {
    Expression begin;
    std::optional<Expression> end;
  };
  struct Piece {
    const Buffer* buffer = nullptr;
    std::vector<Subscript> subscripts;
    bool unknown = false;
    std::optional<Expression> offset;
    std::optional<Expression> size;
    std::optional<std::pair<Expression, Expression>> rows_and_stride;
  };

  static std::vector<Piece> read_pieces(Reader& in);
  static Piece read_piece(Reader& in);
  static void select(const Piece& piece, const Wave& wave, Address base,
                     std::vector<ByteRange>& runs);
  static void narrow(const Piece& piece, const Wave& wave, ByteRange whole,
                     std::vector<ByteRange>& runs);

  std::vector<Piece> pieces_;
  bool is_upper_bound_;
  Peer peer_;
};

}  // namespace inflight::trace
