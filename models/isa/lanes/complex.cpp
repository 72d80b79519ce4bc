// Complex arithmetic, composed of the operations on its parts, each rounded as the parts' type rounds.
#include "models/isa/lanes/loops.h"

namespace ascsim::lanes {
namespace {

/// One part of a chunk of lanes.
struct Part {
  alignas(64) float lanes[kChunk];
};

void on_complex(Op op, DType part, ASCSIM_LANE_PARAMETERS) {
  const std::uint32_t bytes = size_of(part);
  in_chunks(lanes, [&](std::size_t first, std::size_t count) {
    const auto move = [&](void* to, std::size_t to_step, const void* from, std::size_t from_step) {
      for (std::size_t i = 0; i < count; ++i) {
        std::memcpy(advance(to, i * to_step, bytes * 8), advance(from, i * from_step, bytes * 8), bytes);
      }
    };
    const auto take = [&](const void* from, int index, bool scalar = false) {
      Part values;
      move(&values, 1, advance(from, (scalar ? 0 : 2 * first) + index, bytes * 8), scalar ? 0 : 2);
      return values;
    };
    const auto apply = [&](Op step, const Part& x, const Part& y) {
      Part result;
      find(step, part)(&result, &x, &y, nullptr, count, flags & ~kScalar);
      return result;
    };
    const auto dot = [&](Op join, const Part& p, const Part& q, const Part& r, const Part& s) {
      return apply(join, apply(Op::mul, p, q), apply(Op::mul, r, s));
    };
    const auto put = [&](const Part& real, const Part& imaginary) {
      move(advance(dst, 2 * first, bytes * 8), 2, &real, 1);
      move(advance(dst, 2 * first + 1, bytes * 8), 2, &imaginary, 1);
    };

    Part x[2] = {take(a, 0), take(a, 1)};
    if (op == Op::abs) {
      const Part modulus = apply(Op::sqrt, dot(Op::add, x[0], x[0], x[1], x[1]), x[0]);
      return move(advance(dst, first, bytes * 8), 1, &modulus, 1);
    }
    Part y[2] = {take(b, 0, (flags & kScalar) != 0), take(b, 1, (flags & kScalar) != 0)};
    if (op == Op::mul) return put(dot(Op::sub, x[0], y[0], x[1], y[1]), dot(Op::add, x[0], y[1], x[1], y[0]));
    if (op != Op::div && op != Op::rdiv) return put(apply(op, x[0], y[0]), apply(op, x[1], y[1]));
    if (op == Op::rdiv) std::swap(x, y);
    const Part norm = dot(Op::add, y[0], y[0], y[1], y[1]);
    put(apply(Op::div, dot(Op::add, x[0], y[0], x[1], y[1]), norm),
        apply(Op::div, dot(Op::sub, x[1], y[0], x[0], y[1]), norm));
  });
}

template <Op op, DType part>
void kernel(ASCSIM_LANE_PARAMETERS) {
  on_complex(op, part, dst, a, b, c, lanes, flags);
}

template <Op... ops>
Kernel find_among(Op op, DType type) {
  Kernel found = nullptr;
  ((found = op != ops ? found : type == DType::c32 ? kernel<ops, DType::f16> : kernel<ops, DType::f32>), ...);
  return found;
}

}  // namespace

Kernel find_for_complex(Op op, DType type) {
  return find_among<Op::abs, Op::add, Op::sub, Op::rsub, Op::mul, Op::div, Op::rdiv>(op, type);
}

}  // namespace ascsim::lanes
