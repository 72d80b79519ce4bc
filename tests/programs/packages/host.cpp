// A test host in C++11. Its argument names a scene, which prints lines of a label and numbers.
#include <cstdio>
#include <numeric>
#include <string>
#include <vector>

#include "acl/acl.h"
#include "aclnn_affine.h"
#include "aclnn_pick_above.h"

using Extents = std::vector<int64_t>;
aclrtStream stream;
aclOpExecutor* executor;
uint64_t bytes;

/// 0, 1, 2... or other values from `first` on, or nothing if `first` is negative.
template <class T>
void* memory(size_t count, int first) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), first);
  void* device = nullptr;
  aclrtMalloc(&device, count * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST);
  if (first >= 0)
    aclrtMemcpy(device, count * sizeof(T), values.data(), count * sizeof(T), ACL_MEMCPY_HOST_TO_DEVICE);
  return device;
}

aclTensor* view(void* device, aclDataType type, Extents shape, Extents strides = {}, int64_t offset = 0) {
  return aclCreateTensor(shape.data(), shape.size(), type, strides.empty() ? nullptr : strides.data(), offset,
                         ACL_FORMAT_ND, shape.data(), shape.size(), device);
}

aclTensor* floats(int first, int64_t count = 32) {
  return view(memory<float>(count, first), ACL_FLOAT, {count});
}
aclTensor* ints(int first, int64_t count = 32) { return view(memory<int>(count, first), ACL_INT32, {count}); }

template <class T>
void show(const char* label, const aclTensor* tensor) {
  int64_t* shape = nullptr;
  uint64_t rank = 0;
  void* device = nullptr;
  aclGetViewShape(tensor, &shape, &rank);
  aclGetRawTensorAddr(tensor, &device);
  aclTensorDesc* desc = aclCreateTensorDesc(ACL_INT32, rank, shape, ACL_FORMAT_ND);
  std::vector<T> values(aclGetTensorDescElementCount(desc));
  aclrtMemcpy(values.data(), values.size() * sizeof(T), device, aclGetTensorDescSize(desc),
              ACL_MEMCPY_DEVICE_TO_HOST);
  std::printf("%s", label);
  for (const T value : values) std::printf(" %g", double(value));
  std::puts("");
}

void status(const char* label, aclnnStatus code) { std::printf("%s %d\n", label, code); }

aclnnStatus affine(aclTensor* x, aclTensor* y, const char* mode = nullptr) {
  double scale = 3;
  return aclnnAffineGetWorkspaceSize(x, aclCreateScalar(&scale, ACL_DOUBLE), 0.5, mode, nullptr, y, &bytes,
                                     &executor);
}

void finish(decltype(aclnnAffine)* second) {
  second(bytes == 0 ? nullptr : memory<char>(bytes, -1), bytes, executor, stream);
  aclrtSynchronizeStream(stream);
}

void variants() {
  aclTensor* y = floats(-1);
  affine(floats(0), y);
  status("workspace", bytes);
  finish(aclnnAffine);
  show<float>("defaults", y);

  int64_t scale = 2;
  const int64_t terms[] = {5, 6};
  aclTensor* z = ints(-1);
  aclnnAffineV1GetWorkspaceSize(ints(0), aclCreateScalar(&scale, ACL_INT64), ints(10), 4, "negate",
                                aclCreateIntArray(terms, 2), z, &bytes, &executor);
  finish(aclnnAffineV1);
  show<int>("everything", z);
}

void views() {
  const Extents all[][2] = {
      {{8, 4}, {1, 8}}, {{4, 8}, {16, 1}}, {{2, 4, 4}, {0, 2, 9}}, {{32}, {0}}, {{32}, {1}}};
  for (const auto& form : all) {
    aclTensor* y = view(memory<float>(32, -1), ACL_FLOAT, form[0]);
    affine(view(memory<float>(80, 0), ACL_FLOAT, form[0], form[1], 8), y);
    finish(aclnnAffine);
    show<float>("view", y);
  }
}

void repeats() {
  aclTensor* x = floats(0);
  aclTensor* y = floats(-1);
  affine(x, y);
  aclSetAclOpExecutorRepeatable(executor);
  finish(aclnnAffine);
  aclSetInputTensorAddr(executor, 0, x, memory<float>(32, 7));
  finish(aclnnAffine);
  show<float>("moved", y);

  aclmdlRI graph;
  aclSetOutputTensorAddr(executor, 0, y, memory<float>(32, -1));
  void* workspace = memory<char>(bytes, -1);
  aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
  aclnnAffine(workspace, bytes, executor, stream);
  aclmdlRICaptureEnd(stream, &graph);
  aclDestroyAclOpExecutor(executor);
  aclmdlRIExecuteAsync(graph, stream);
  aclrtSynchronizeStream(stream);
  show<float>("captured", y);
}

void pick(bool racy) {
  const aclTensor* parts[] = {ints(0, 8), ints(4, 8)};
  const int64_t limit = 5;
  aclTensor *seen = ints(30, 1), *picked = ints(-1), *total = ints(-1, 1);
  aclnnPickAboveGetWorkspaceSize(aclCreateTensorList(parts, 2), aclCreateIntArray(&limit, 1), seen, racy,
                                 picked, total, &bytes, &executor);
  finish(aclnnPickAbove);
  show<int>("picked", picked);
  show<int>("seen", seen);
  show<int>("total", total);
}

void refusals() {
  aclTensor* stale = floats(0);
  aclDestroyTensor(stale);
  status("null", affine(nullptr, floats(-1)));
  status("stale", affine(stale, floats(-1)));
  status("type", affine(view(memory<short>(32, 0), ACL_INT16, {32}), floats(-1)));
  status("mixed", affine(floats(0), ints(-1)));
  status("strided", affine(floats(0), view(memory<float>(64, -1), ACL_FLOAT, {32}, {2})));
  status("tiling", affine(floats(0), floats(-1), "refuse"));
  status("key", affine(floats(0), floats(-1), "unbuilt"));
  status("empty", affine(view(nullptr, ACL_FLOAT, {0}), view(nullptr, ACL_FLOAT, {0}), "refuse"));
  status("nothing", aclnnAffine(nullptr, bytes, executor, stream));
}

void misuse() {
  void* workspace = memory<char>(1024, -1);
  affine(floats(0), floats(-1));
  status("small", aclnnAffine(workspace, 512, executor, stream));
  status("missing", aclnnAffine(nullptr, bytes, executor, stream));
  status("other", aclnnPickAbove(workspace, bytes, executor, stream));
  status("right", aclnnAffine(workspace, bytes, executor, stream));
  status("again", aclnnAffine(workspace, bytes, executor, stream));
  aclrtSynchronizeStream(stream);
}

void overrun() {
  affine(floats(0, 256), view(memory<float>(128, -1), ACL_FLOAT, {256}));
  finish(aclnnAffine);
}

void unsynchronised() {
  aclTensor* y = floats(0);
  affine(floats(0), y);
  aclnnAffine(memory<char>(bytes, -1), bytes, executor, stream);
  show<float>("early", y);
}

int main(int, char** argv) {
  const std::string scene = argv[1];
  aclInit(nullptr);
  aclrtSetDevice(0);
  aclrtCreateStream(&stream);
  if (scene == "variants") variants();
  if (scene == "views") views();
  if (scene == "repeats") repeats();
  if (scene == "pick" || scene == "racy") pick(scene == "racy");
  if (scene == "refusals") refusals();
  if (scene == "misuse") misuse();
  if (scene == "overrun") overrun();
  if (scene == "unsynchronised") unsynchronised();
}
