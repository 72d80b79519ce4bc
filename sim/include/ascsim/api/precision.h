// How Exp, Ln, Div and their kin treat subnormal numbers on dav-3510.
#pragma once

namespace AscendC {

enum class ExpAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class LnAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
enum class ReciprocalAlgo { INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE };
// clang-format off
enum class SqrtAlgo { INTRINSIC, FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE };
enum class RsqrtAlgo { INTRINSIC, FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE };
enum class DivAlgo {
  INTRINSIC, DIFF_COMPENSATION, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE,
  PRECISION_1ULP_FTZ_FALSE
};

struct ExpConfig { ExpAlgo algo = ExpAlgo::INTRINSIC; };
struct LnConfig { LnAlgo algo = LnAlgo::INTRINSIC; };
struct ReciprocalConfig { ReciprocalAlgo algo = ReciprocalAlgo::INTRINSIC; };
struct SqrtConfig { SqrtAlgo algo = SqrtAlgo::INTRINSIC; };
struct RsqrtConfig { RsqrtAlgo algo = RsqrtAlgo::INTRINSIC; };
struct DivConfig { DivAlgo algo = DivAlgo::INTRINSIC; };
// clang-format on

inline constexpr ExpConfig DEFAULT_EXP_CONFIG{};
inline constexpr LnConfig DEFAULT_LN_CONFIG{};
inline constexpr ReciprocalConfig DEFAULT_RECIPROCAL_CONFIG{};
inline constexpr SqrtConfig DEFAULT_SQRT_CONFIG{};
inline constexpr RsqrtConfig DEFAULT_RSQRT_CONFIG{};
inline constexpr DivConfig DEFAULT_DIV_CONFIG{};

}  // namespace AscendC

namespace ascsim::api {

template <class Algo>
constexpr bool keeps_subnormals(Algo algo) {
  return algo != Algo::INTRINSIC && algo != Algo::PRECISION_1ULP_FTZ_TRUE;
}

constexpr bool keeps_subnormals(AscendC::DivAlgo algo) {
  return algo >= AscendC::DivAlgo::PRECISION_0ULP_FTZ_FALSE;
}

}  // namespace ascsim::api
