// What the rewriter puts around `__ubuf__` pointers, so that each access can name the buffer that its pointer
// came from. The pointers keep their values. Every wrapper returns its last argument, whatever its type.
#pragma once

namespace ascsim::origins {

using Word = __UINT64_TYPE__;

/// A pointer's buffer, as UB offsets. Empty if it is unknown.
struct Home {
  unsigned begin;
  unsigned end;
};

/// It stands beside a pointer variable. A change that the rewriter did not see shows in `value`.
struct Origin {
  static constexpr Word kMoving = ~Word{0};

  mutable Word value;
  mutable Home home;
};

Home last_taken(Word address) noexcept;
Home starting_at(Word address) noexcept;
/// `key` stands for a function's name and the position of a parameter. True if the address has left `home`.
bool hand_over(Home home, Word address, unsigned key) noexcept;
Home take_over(Word address, unsigned key) noexcept;
void claim_operand(Home home, Word address) noexcept;
void claim_element(Home home, Word address, Word bytes) noexcept;
void note_difference(Word address) noexcept;

#define ASCSIM_WRAPPER __attribute__((always_inline, artificial)) inline

template <class T>
ASCSIM_WRAPPER Word address_in(T* pointer) {
  return reinterpret_cast<Word>(pointer);
}
template <class T>
ASCSIM_WRAPPER Word address_in(const T& value) {
  if constexpr (__is_same(T, Word) || __is_same(T, long) || __is_same(T, unsigned) || __is_same(T, int))
    return value;
  return 0;
}

// The roots of an expression.

template <class P>
ASCSIM_WRAPPER P of(const Origin& origin, P&& pointer) {
  const Word value = origins::address_in(pointer);
  if (value != origin.value) {
    if (origin.value != Origin::kMoving) origin.home = {};
    origin.value = value;
  }
  return static_cast<P&&>(pointer);
}

/// Its next value is derived from this one.
template <class P>
ASCSIM_WRAPPER P moving(const Origin& origin, P&& pointer) {
  origins::of(origin, pointer);
  origin.value = Origin::kMoving;
  return static_cast<P&&>(pointer);
}

template <class P>
ASCSIM_WRAPPER P array(const Origin& origin, P&& elements) {
  const Word value = origins::address_in(elements);
  if (value != origin.value) origin.home = starting_at(origin.value = value);
  return static_cast<P&&>(elements);
}

/// Around `GetPhyAddr`.
template <class P>
ASCSIM_WRAPPER P taken(const Origin& origin, P&& address) {
  origin.home = last_taken(origins::address_in(address));
  return static_cast<P&&>(address);
}

template <class P>
ASCSIM_WRAPPER Origin parameter(unsigned key, const P& pointer) {
  return {origins::address_in(pointer), take_over(origins::address_in(pointer), key)};
}

/// Before a variable is declared with a value of unknown origin. Returns false.
ASCSIM_WRAPPER bool forget(const Origin& origin) {
  origin.value = 0;
  origin.home = {};
  return false;
}

/// Around a variable that is assigned such a value.
template <class P>
ASCSIM_WRAPPER P replaced(const Origin& origin, P&& pointer) {
  forget(origin);
  return static_cast<P&&>(pointer);
}

// Its uses.

template <class P>
ASCSIM_WRAPPER P assigned(const Origin& to, const Origin& from, P&& pointer) {
  to.home = from.home;
  to.value = origins::address_in(pointer);
  return static_cast<P&&>(pointer);
}

/// As an argument of the program's own function, which may also change the variable.
template <class P>
ASCSIM_WRAPPER P passed(const Origin& origin, unsigned key, P&& pointer) {
  const Word value = origins::address_in(pointer);
  if (hand_over(origin.home, value, key) && value == origin.value) forget(origin);
  return static_cast<P&&>(pointer);
}

/// As an argument of a `Reg::` call, the C API or a built-in.
template <class P>
ASCSIM_WRAPPER P operand(const Origin& origin, P&& pointer) {
  claim_operand(origin.home, origins::address_in(pointer));
  return static_cast<P&&>(pointer);
}

template <class T>
ASCSIM_WRAPPER T element(const Origin& origin, T&& value) {
  if (origin.home.end != 0)
    claim_element(origin.home, reinterpret_cast<Word>(__builtin_addressof(value)), sizeof value);
  return static_cast<T&&>(value);
}

/// Before `->`.
template <class P>
ASCSIM_WRAPPER P pointee(const Origin& origin, P&& pointer) {
  if (origin.home.end != 0) claim_element(origin.home, origins::address_in(pointer), sizeof *pointer);
  return static_cast<P&&>(pointer);
}

/// The distance to another buffer, added to this address, rightly leads there.
template <class P>
ASCSIM_WRAPPER P subtracted(P&& address) {
  note_difference(origins::address_in(address));
  return static_cast<P&&>(address);
}

#undef ASCSIM_WRAPPER

}  // namespace ascsim::origins
