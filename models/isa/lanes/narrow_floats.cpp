// Between float and the 16-bit floats: the conversions that all arithmetic on them passes through.
#include "models/isa/lanes/loops.h"

namespace ascsim::lanes {
namespace {

using numbers::as_float;
using numbers::Bfloat16;
using numbers::bits;
using numbers::Half;

template <class Format>
void decode_loop(ASCSIM_LANE_PARAMETERS) {
  generate<float>(dst, lanes, [=](std::size_t i) { return Format::decode(at<std::uint16_t>(a, i)); });
}

template <class Format>
void encode_loop(ASCSIM_LANE_PARAMETERS) {
  const numbers::Rounding mode(round_of(flags));
  const bool saturate = (flags & kSaturate) != 0;
  generate<std::uint16_t>(dst, lanes,
                          [=](std::size_t i) { return Format::encode(at<float>(a, i), mode, saturate); });
}

/// `Half::encode` for its defaults, in half the operations: adding 2^13 times the value's power of two makes
/// the host round at a half's last place.
void nearest_half_loop(ASCSIM_LANE_PARAMETERS) {
  generate<std::uint16_t>(dst, lanes, [=](std::size_t i) {
    const auto code = at<std::int32_t>(a, i);
    const std::int32_t magnitude = code & INT32_MAX;
    const std::int32_t size = magnitude < 143 << 23 ? magnitude : 143 << 23;
    const std::int32_t power = (size > 113 << 23 ? size : 113 << 23) & 0xff << 23;
    const std::uint32_t rounder = power + (13 << 23);
    const std::uint32_t steps = bits(as_float(size) + as_float(rounder)) - rounder;
    const std::uint32_t number = (steps + (power >> 13) - (113 << 10)) | (code >> 16 & Half::kSign);
    return magnitude > 0xff << 23 ? Half::kNan : number;
  });
}

void nearest_bfloat16_loop(ASCSIM_LANE_PARAMETERS) {
  generate<std::uint16_t>(dst, lanes, [=](std::size_t i) {
    const auto value = at<float>(a, i);
    return value != value ? Bfloat16::kNan : (bits(value) + 0x7fff + (bits(value) >> 16 & 1)) >> 16;
  });
}

void flush_half_loop(ASCSIM_LANE_PARAMETERS) {
  generate<std::uint16_t>(dst, lanes, [=](std::size_t i) {
    const auto code = at<std::uint16_t>(a, i);
    return static_cast<std::uint16_t>((code & 0x7c00) == 0 ? code & Half::kSign : code);
  });
}

bool is_default(Flags flags) { return round_of(flags) <= Round::even && (flags & kSaturate) == 0; }

}  // namespace

void widen_half(ASCSIM_LANE_PARAMETERS) {
  if ((flags & kFlush) == 0) return vectorised<decode_loop<Half>>(dst, a, b, c, lanes, flags);
  in_chunks(lanes, [&](std::size_t first, std::size_t count) {
    alignas(64) std::uint16_t flushed[kChunk];
    vectorised<flush_half_loop>(flushed, advance(a, first, 16), b, c, count, flags);
    vectorised<decode_loop<Half>>(advance(dst, first, 32), flushed, b, c, count, flags);
  });
}

void widen_bfloat16(ASCSIM_LANE_PARAMETERS) { vectorised<decode_loop<Bfloat16>>(dst, a, b, c, lanes, flags); }

void narrow_to_half(ASCSIM_LANE_PARAMETERS) {
  (is_default(flags) ? vectorised<nearest_half_loop> : vectorised<encode_loop<Half>>)(dst, a, b, c, lanes,
                                                                                      flags);
  if ((flags & kFlush) != 0) vectorised<flush_half_loop>(dst, dst, b, c, lanes, flags);
}

void narrow_to_bfloat16(ASCSIM_LANE_PARAMETERS) {
  (is_default(flags) ? vectorised<nearest_bfloat16_loop> : vectorised<encode_loop<Bfloat16>>)(dst, a, b, c,
                                                                                              lanes, flags);
}

}  // namespace ascsim::lanes
