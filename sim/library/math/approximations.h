// Functions of floats, built from the basic instructions by range reduction and polynomials.
#pragma once

#include "sim/library/math/formula.h"

namespace ascsim::formula {

enum class Trigonometric : std::uint8_t { sin, cos, tan };

/// Without `any_range`, for |x| up to 65504.
Value trigonometric(Trigonometric function, const Value& x, bool any_range);
Value asin(const Value& x);
Value acos(const Value& x);
Value atan(const Value& x);

Value sinh(const Value& x);
Value cosh(const Value& x);
Value tanh(const Value& x, bool precise);
Value asinh(const Value& x);
Value acosh(const Value& x);
Value atanh(const Value& x);

Value erf(const Value& x, bool precise);
Value erfc(const Value& x);
Value lgamma(const Value& x);
Value digamma(const Value& x);

/// e^floor(x) times a Taylor series in the rest, up to the power `terms`.
Value exp_by_series(const Value& x, std::uint32_t terms);
/// One of the two may be a constant.
Value power(Value x, Value y, bool precise);
Value integer_power(Value x, Value y, DType type);
/// Each round takes 24 bits off the quotient.
Value fmod(const Value& x, const Value& y, std::uint32_t rounds);
Value hypot(const Value& x, const Value& y);

}  // namespace ascsim::formula
