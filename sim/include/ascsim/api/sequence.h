// Calls that make data from nothing: Arange and PhiloxRandom.
#pragma once

#include "ascsim/api/typed.h"

namespace AscendC {

using PhiloxKey = std::uint32_t[2];
using PhiloxCounter = std::uint32_t[4];
struct PhiloxRandomParams {
  std::uint32_t stride, row, column;
};

}  // namespace AscendC

namespace ascsim::api {

void arange(Typed dst, Typed first, Typed step, std::int32_t count);
void philox_random(Typed dst, const AscendC::PhiloxKey& key, const AscendC::PhiloxCounter& counter,
                   AscendC::PhiloxRandomParams shape, std::uint16_t rounds, bool strided);

}  // namespace ascsim::api

namespace AscendC {

template <class T>
ASCSIM_API void Arange(const LocalTensor<T>& dst, ascsim::api::Given<T> firstValue,
                       ascsim::api::Given<T> diffValue, std::int32_t count) {
  using ascsim::api::typed;
  ascsim::api::arange(typed(dst), typed(firstValue), typed(diffValue), count);
}

/// The old name.
template <class T>
ASCSIM_API void ArithProgression(const LocalTensor<T>& dst, ascsim::api::Given<T> firstValue,
                                 ascsim::api::Given<T> diffValue, std::int32_t count) {
  Arange<T>(dst, firstValue, diffValue, count);
}

template <std::uint16_t Rounds = 7, class T>
ASCSIM_API void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                             const PhiloxRandomParams& params) {
  ascsim::api::philox_random(ascsim::api::typed(dst), key, counter, params, Rounds, true);
}

template <std::uint16_t Rounds = 7, class T>
ASCSIM_API void PhiloxRandom(const LocalTensor<T>& dst, const PhiloxKey& key, const PhiloxCounter& counter,
                             std::uint16_t count) {
  ascsim::api::philox_random(ascsim::api::typed(dst), key, counter, {count, 1, count}, Rounds, false);
}

}  // namespace AscendC
