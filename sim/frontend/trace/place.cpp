#include "frontend/trace/place.h"

#include <fmt/core.h>

#include <utility>

#include "frontend/trace/wave.h"
#include "text/numbers.h"

namespace inflight::trace {
namespace {

/// Appends `count` copies of `run`, `stride` apart.
void repeat(ByteRange run, std::uint64_t count, std::uint64_t stride,
            std::vector<ByteRange>& runs) {
  if (count > ShapeTable::kMaxRuns - runs.size()) {
    throw TextError(
        fmt::format("a place is limited to {} separate runs", with_commas(ShapeTable::kMaxRuns)));
  }
  for (std::uint64_t i = 0; i < count; ++i) {
    runs.push_back({run.begin + i * stride, run.end + i * stride});
  }
}

}  // namespace

Peer::Peer(Reader& in) {
  if (!in.accept_keyword("on")) return;
  if (in.accept_keyword("device")) device_ = in.expression();
  if (in.accept_keyword("workgroup")) workgroup_ = in.expression();
  if (!given()) in.fail_expecting("'device' or 'workgroup'");
}

WorkgroupIndex Peer::operator()(const Wave& wave) const {
  const Launch& launch = wave.script().launch;
  const std::int64_t device =
      device_ ? require_within(wave(*device_), 0, launch.devices - 1, "the device")
              : wave.workgroup() / launch.workgroups;
  const std::int64_t workgroup =
      workgroup_ ? require_within(wave(*workgroup_), 0, launch.workgroups - 1, "the workgroup")
                 : wave.workgroup() % launch.workgroups;
  return static_cast<WorkgroupIndex>(device * launch.workgroups + workgroup);
}

Place::Place(Reader& in)
    : pieces_(read_pieces(in)), is_upper_bound_(in.accept_keyword("perhaps")), peer_(in) {
  if (is_upper_bound_ && (space() != SpaceId::global || pieces_.front().unknown))
    throw TextError("only known bytes of global memory can be touched 'perhaps'");
  for (const Piece& piece : pieces_) {
    if (piece.buffer->space != space()) throw TextError("the pieces must be in one space");
    if (piece.unknown && pieces_.size() > 1) throw TextError("an unknown piece must stand alone");
  }
  if (!peer_.given()) return;
  if (in.machine.link.bandwidth == 0 && in.script.launch.cluster == 1) {
    throw TextError(fmt::format("{} has no links to reach another's memory", in.machine.name));
  }
  if (space() != SpaceId::global) in.script.launch.peers_share_scratchpads = true;
}

std::vector<Place::Piece> Place::read_pieces(Reader& in) {
  if (!in.accept("{")) return {read_piece(in)};
  std::vector<Piece> pieces;
  do {
    pieces.push_back(read_piece(in));
  } while (in.accept(","));
  in.expect("}");
  return pieces;
}

Place::Piece Place::read_piece(Reader& in) {
  Piece piece{&in.declared<Buffer>("buffer")};
  if (in.accept("[")) {
    do {
      piece.subscripts.push_back({in.expression()});
      if (in.accept("..")) piece.subscripts.back().end = in.expression();
    } while (in.accept(","));
    in.expect("]");
  }
  if (const std::size_t most = piece.buffer->dimensions.size() - 1;
      piece.subscripts.size() > most) {
    throw TextError(fmt::format("'{}' takes at most {} indices; 'at' and 'size' pick bytes",
                                piece.buffer->name, most));
  }
  if (in.accept_keyword("at")) {
    piece.unknown = in.accept_keyword("unknown");
    if (!piece.unknown) piece.offset = in.expression();
  }
  if (in.accept_keyword("size")) piece.size = in.expression();
  if (piece.size && in.accept_keyword("rows")) {
    Expression rows = in.expression();
    in.expect_keyword("stride");
    piece.rows_and_stride = {std::move(rows), in.expression()};
  }
  return piece;
}

Footprint Place::operator()(const Wave& wave) const {
  const Script& script = wave.script();
  const WorkgroupIndex owner = peer_(wave);
  std::vector<ByteRange> runs;
  for (const Piece& piece : pieces_) {
    const Buffer& buffer = *piece.buffer;
    select(piece, wave, buffer.base + owner / script.launch.workgroups * buffer.device_stride,
           runs);
  }
  Footprint bytes = script.shapes.footprint(space(), runs);
  if (pieces_.front().unknown)
    bytes = script.shapes.unlocated(space(), bytes.bytes(), 1, bytes.base);
  if (is_upper_bound_) {
    bytes.unknown = 1;
    bytes.is_upper_bound = true;
  }
  if (peer_.given() && !bytes.empty())
    bytes.peer = script.machine.link.bandwidth == 0 ? wave.in_cluster(owner) : owner;
  return bytes;
}

std::vector<std::uint64_t> Place::shape(const Wave& wave) const {
  const Piece& piece = pieces_.front();
  const Footprint bytes = (*this)(wave);
  if (pieces_.size() > 1 || piece.unknown || piece.offset || piece.size ||
      (!bytes.empty() && bytes.shape->runs.size() > 1)) {
    throw TextError(fmt::format("unsupported: a strided or partial view of '{}'", buffer().name));
  }
  std::vector<std::uint64_t> left;
  for (std::size_t i = 0; i < buffer().dimensions.size(); ++i) {
    if (i >= piece.subscripts.size()) {
      left.push_back(buffer().dimensions[i]);
    } else if (const auto& [begin, end] = piece.subscripts[i]; end) {
      left.push_back(bytes.empty() ? 0 : wave(*end) - wave(begin));
    }
  }
  return left;
}

/// Appends the runs of the box that the subscripts pick, each narrowed by `at`, `size` and `rows`.
void Place::select(const Piece& piece, const Wave& wave, Address base,
                   std::vector<ByteRange>& runs) {
  const Buffer& buffer = *piece.buffer;
  std::vector<ByteRange> box = {{base, base + buffer.bytes}};
  std::uint64_t stride = buffer.bytes;
  for (std::size_t i = 0; i < piece.subscripts.size(); ++i) {
    const Subscript& subscript = piece.subscripts[i];
    const std::uint64_t extent = buffer.dimensions[i];
    const std::int64_t first = wave(subscript.begin);
    if (subscript.end && wave(*subscript.end) <= first) return;
    const std::uint64_t begin = require_index(first, extent, buffer.name);
    const std::uint64_t last =
        subscript.end ? require_index(wave(*subscript.end) - 1, extent, buffer.name) : begin;
    stride /= extent;
    // A slice of the last subscript is one run; one of an earlier subscript is a run an element.
    const std::uint64_t count = last - begin + 1;
    const bool is_last = i + 1 == piece.subscripts.size();
    for (const ByteRange outer : std::exchange(box, {})) {
      const Address start = outer.begin + begin * stride;
      repeat({start, start + (is_last ? count : 1) * stride}, is_last ? 1 : count, stride, box);
    }
  }
  for (const ByteRange whole : box) narrow(piece, wave, whole, runs);
}

void Place::narrow(const Piece& piece, const Wave& wave, ByteRange whole,
                   std::vector<ByteRange>& runs) {
  // An unknown place may be larger than a buffer whose size is not known either.
  const auto room =
      static_cast<std::int64_t>(piece.unknown && piece.size ? region_base(1) : whole.size());
  const std::int64_t offset =
      piece.offset ? require_within(wave(*piece.offset), 0, room, "the offset") : 0;
  const std::int64_t size =
      piece.size ? require_within(wave(*piece.size), 0, room - offset, "the size") : room - offset;
  std::int64_t rows = 1;
  std::int64_t stride = 0;
  if (piece.rows_and_stride) {
    stride = require_within(wave(piece.rows_and_stride->second), 1, INT64_MAX, "the stride");
    rows = require_within(wave(piece.rows_and_stride->first), 0,
                          (room - offset - size) / stride + 1, "the number of rows");
  }
  repeat({whole.begin + offset, whole.begin + offset + size}, rows, stride, runs);
}

}  // namespace inflight::trace
