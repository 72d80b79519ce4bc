// How far an expression that is derived from a pointer goes, and what is done with it.
#pragma once

#include "tools/rewrite/source.h"

namespace ascsim::rewrite {

struct Span {
  Index first = kNone;
  Index last = kNone;
};

struct PointerExpression {
  enum class Use : std::uint8_t {
    other,
    element,   // `p[i]` or `*(p + i)`; the span includes the dereference
    pointee,   // before `->`
    argument,  // of a call
    assigned,  // all that follows an `=`
  };

  Span span;
  Use use = Use::other;
  bool is_cast = false;   // to a pointer, somewhere on the way
  bool is_moved = false;  // by `+`, `-` or `&p[i]`
  Span step{};            // `p++` or `--p`, if the root is stepped
  Index callee = kNone;   // of an argument: the function's name, if it has one
  unsigned position = 0;
};

/// Takes in the casts, parentheses and offsets around `root`, which must be a pointer or an address.
PointerExpression expression_around(const Source& source, Span root);

/// Whether it is the left side of `+=` or its kin, or the operand of `++` or `--`.
bool is_updated(const Source& source, Span element);

/// Whether the root, with its casts, follows a `-`.
bool is_subtracted(const Source& source, Span root);

/// The start of `a.b[i]->c()` and the like, from its last name.
Index postfix_start(const Source& source, Index name);

/// Whether it is `=` itself, and no part of another operator.
bool is_assignment(const Source& source, Index at);

/// Whether this token may be the last of an operand or a type.
bool ends_operand(const Source& source, Index at);

}  // namespace ascsim::rewrite
