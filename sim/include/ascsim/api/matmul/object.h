// The Matmul object without its types. Its work is done in sim/library/matmul/.
#pragma once

#include <initializer_list>

#include "ascsim/api/matmul/config.h"
#include "ascsim/api/pipe.h"

namespace ascsim::api {

/// What the template arguments say.
struct MatmulTraits {
  struct Matrix {
    DType type;
    AscendC::TPosition position;
    CubeFormat format;
    CubeFormat scale_format;
    LayoutMode layout;
    bool is_shared;  // by both vector cores
  };

  Matrix a, b, c, bias;
  MatmulApiStaticTiling constants;
  MatmulPolicy policy;
  AscendC::MatmulCopyOut copy_out;
  AscendC::MatmulCopyIn copy_a, copy_b;
};

/// A tensor in GM or in a core, or none.
struct MatmulTensor {
  constexpr MatmulTensor() = default;
  constexpr MatmulTensor(isa::GmRef place, bool turned = false)
      : gm(place), is_set(true), transposed(turned) {}  // NOLINT(google-explicit-constructor)
  constexpr MatmulTensor(isa::UbRef place, bool turned = false)
      : local(place),
        is_set(true),
        is_local(true),
        transposed(turned) {}  // NOLINT(google-explicit-constructor)

  isa::GmRef gm;
  isa::UbRef local;
  bool is_set = false, is_local = false, transposed = false;
};

/// What the setters have said.
struct MatmulProblem {
  const MatmulTraits* traits = nullptr;
  AscendC::tiling::TCubeTiling tiling;
  std::int32_t c_rows = 0, c_columns = 0;  // if they are not M and N
  MatmulTensor a, b, bias, a_scales, b_scales, indices, words;
  std::uint64_t word = 0;
  bool has_word = false, hf32 = false, hf32_to_zero = false;
  std::uint8_t sub_block = 0;
  std::uint64_t user_tiling = 0, user_data = 0;
};

struct MatmulOutput {
  MatmulTensor place;
  std::uint8_t atomic = 0;
  bool sequential = false;
};

struct MatmulBatch {
  std::uint32_t a = 1, b = 1, a_stride = 0, b_stride = 0, loops = 1;
};

class MatmulObject {
 public:
  explicit MatmulObject(const MatmulTraits& traits) { problem_.traits = &traits; }

  void Init(const AscendC::tiling::TCubeTiling* tiling, AscendC::TPipe* pipe = nullptr);
  void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k); }
  void SetOrgShape(int m, int n, int ka, int kb, int kc = 0);
  void SetSingleShape(int m, int n, int k);
  void SetTail(int m = -1, int n = -1, int k = -1) { SetSingleShape(m, n, k); }
  void DisableBias() { problem_.bias = {}; }
  void ClearBias() { DisableBias(); }
  void SetQuantScalar(std::uint64_t word) {
    problem_.word = word, problem_.has_word = true, problem_.words = {};
  }
  void SetHF32(bool on = false, std::int32_t toZero = 0) {
    problem_.hf32 = on, problem_.hf32_to_zero = toZero != 0;
  }
  void SetSubBlockIdx(std::uint8_t index) { problem_.sub_block = index; }
  std::uint8_t GetSubBlockIdx() const { return problem_.sub_block; }
  void SetUserDefInfo(std::uint64_t tiling) { problem_.user_tiling = tiling; }
  void SetSelfDefineData(std::uint64_t data) { problem_.user_data = data; }
  void SetBatchNum(std::int32_t a, std::int32_t b) { batch_.a = a, batch_.b = b; }
  void WaitIterateAll();
  void WaitIterateBatch();
  void WaitGetTensorC() { WaitIterateBatch(); }
  void End();

  struct State;

 protected:
  friend bool register_matmuls(bool, std::initializer_list<MatmulObject*>);

  /// Starts the pass over the blocks of the result again.
  void set(MatmulTensor MatmulProblem::*which, const MatmulTensor& tensor);
  bool iterate(bool waits, bool adds, const MatmulTensor& sums = {});
  void get_block(bool waits, const MatmulOutput& output, const MatmulTensor& copy_in_ub = {});
  /// The next block of an Iterate that did not wait, or the next results of an IterateNBatch.
  void* next_in_gm();
  void iterate_all(bool waits, const MatmulOutput& output, bool is_fake);
  void iterate_batch(bool waits, const MatmulOutput& output, const MatmulBatch& batch, bool adds);

  MatmulProblem problem_;
  MatmulBatch batch_;
  isa::GmRef workspace_;

 private:
  State& state(const char* api);

  State* state_ = nullptr;
};

/// Unless `on_cube_alone`, makes the objects of a mixed kernel's vector cores the clients of its cube core.
/// That core serves them here until they end, and then gets true.
bool register_matmuls(bool on_cube_alone, std::initializer_list<MatmulObject*> objects);

}  // namespace ascsim::api
