// aclnn: tensors, scalars, arrays, lists and executors.
#include "sim/acl/aclnn_state.h"

#include <fmt/core.h>

#include <algorithm>

#include "aclnn/aclnn_base.h"
#include "ascsim/package_call.h"
#include "sim/process/program_run.h"

namespace ascsim::aclnn {
namespace {

using acl::Failure;

template <class Handle, class T>
acl::Handles<T>& table() {
  static auto& all = *new acl::Handles<T>("the object", ACLNN_ERR_PARAM_INVALID);
  return all;
}

template <class T, class Handle>
T& find(const Handle* handle, const std::string& name) {
  if (handle == nullptr) throw Failure{ACLNN_ERR_PARAM_NULLPTR, name + " is null"};
  if (T* found = table<Handle, T>().find(handle)) return *found;
  throw Failure{ACLNN_ERR_PARAM_INVALID, name + " was never created, or has been destroyed"};
}

template <class Handle, class Make>
Handle* create(const char* api, Make make) {
  void* handle = nullptr;
  acl::call(api, [&] { handle = table<Handle, decltype(make())>().add(make()); });
  return static_cast<Handle*>(handle);
}

template <class T, class Handle>
aclnnStatus destroy(const char* api, const Handle* handle) {
  return acl::call(api, [&] {
    if (handle != nullptr) table<Handle, T>().remove(handle);
  });
}

template <class Member>
using List = std::vector<const Member*>;

template <class Member, class Handle>
auto members(const Handle* list, const std::string& name) {
  std::vector<std::decay_t<decltype(object(std::declval<const Member*>(), name))>> all;
  for (const Member* member : find<List<Member>>(list, name))
    all.push_back(object(member, fmt::format("{}[{}]", name, all.size())));
  return all;
}

template <class Member, class T, class Handle>
aclnnStatus destroy_list(const char* api, const Handle* list) {
  return acl::call(api, [&] {
    if (list == nullptr) return;
    // A list may name one tensor twice.
    for (const Member* member : find<List<Member>>(list, "the list")) {
      if (table<Member, T>().find(member) != nullptr) table<Member, T>().remove(member);
    }
    table<Handle, List<Member>>().remove(list);
  });
}

template <class T>
std::vector<T> items(const T* first, std::uint64_t count, const char* name) {
  constexpr std::uint64_t kMostItems = 1 << 28;
  if (count > kMostItems) {
    throw Failure{ACLNN_ERR_PARAM_INVALID,
                  fmt::format("{} has {} items, and the limit is {}", name, count, kMostItems)};
  }
  if (count != 0) required(first, name);
  return {first, first + count};
}

Extents extents(const std::int64_t* first, std::uint64_t count, const char* name) {
  Extents all = items(first, count, name);
  if (std::ranges::any_of(all, [](std::int64_t extent) { return extent < 0; }))
    throw Failure{ACLNN_ERR_PARAM_INVALID, fmt::format("{} holds a negative number", name)};
  return all;
}

Tensor make_tensor(const std::int64_t* shape, std::uint64_t rank, aclDataType type,
                   const std::int64_t* strides, std::int64_t offset, aclFormat format,
                   const std::int64_t* storage_shape, std::uint64_t storage_rank, void* storage) {
  if (offset < 0) throw Failure{ACLNN_ERR_PARAM_INVALID, "offset is negative"};
  Tensor tensor{.offset = offset, .type = type, .format = format, .storage = storage};
  tensor.reshape(extents(shape, rank, "viewDims"));
  if (strides != nullptr) tensor.strides = extents(strides, rank, "stride");
  if (storage_shape != nullptr) tensor.storage_shape = extents(storage_shape, storage_rank, "storageDims");
  return tensor;
}

Numbers make_numbers(const void* value, std::uint64_t count, aclDataType type) {
  const std::size_t size = aclDataTypeSize(type);
  if (size == 0)
    throw Failure{ACLNN_ERR_PARAM_INVALID, fmt::format("no number has the type {}", static_cast<int>(type))};
  return {type, count, items(static_cast<const std::uint8_t*>(value), count * size, "value")};
}

aclnnStatus get_extents(const char* api, const aclTensor* tensor, Extents Tensor::*which,
                        std::int64_t** first, std::uint64_t* count) {
  return acl::call(api, [&] {
    const Extents all = *object(tensor, "tensor").*which;
    required(count, "the pointer for the count") = all.size();
    required(first, "the pointer for the array") = nullptr;
    std::ranges::copy(all, *first = new std::int64_t[all.size()]);
  });
}

template <class T>
aclnnStatus get_field(const char* api, const aclTensor* tensor, T Tensor::*field, T* result) {
  return acl::call(
      api, [&] { required(result, "the pointer for the result") = *object(tensor, "tensor").*field; });
}

template <class Array>
aclnnStatus get_count(const char* api, const Array* array, std::uint64_t* size) {
  return acl::call(api, [&] { required(size, "size") = object(array, "array").count; });
}

/// The calls on executors have a code of their own for null.
void require_given(const void* pointer, const char* name) {
  if (pointer == nullptr) throw Failure{ACLNN_ERR_INNER_NULLPTR, fmt::format("{} is null", name)};
}

template <class Items>
auto& item(Items& all, std::size_t index, const char* name) {
  if (index < all.size()) return all[index];
  throw Failure{ACLNN_ERR_PARAM_INVALID,
                fmt::format("{} is {}, but must be below {}", name, index, all.size())};
}

using Sides = std::initializer_list<Executor::Side Executor::*>;
constexpr auto kInputs = &Executor::inputs;
constexpr auto kOutputs = &Executor::outputs;

Executor::Side parameters_of(const aclOpExecutor* executor, Sides sides) {
  require_given(executor, "executor");
  Executor::Side all;
  for (const auto side : sides) std::ranges::copy(object(executor, "executor").*side, back_inserter(all));
  return all;
}

void move_tensor(const SharedTensor& in_executor, Tensor& given, void* address) {
  if (!in_executor)
    throw Failure{ACLNN_ERR_PARAM_INVALID, "the operator's first call was given no tensor in that place"};
  in_executor->storage = given.storage = address;
}

aclnnStatus set_address(const char* api, const aclOpExecutor* executor, Sides sides, std::size_t index,
                        const aclTensor* tensor, void* address) {
  return acl::call(api, [&] {
    require_given(tensor, "tensor");
    std::vector<SharedTensor> all;
    for (const auto& tensors : parameters_of(executor, sides)) std::ranges::copy(tensors, back_inserter(all));
    move_tensor(item(all, index, "index"), *object(tensor, "tensor"), address);
  });
}

aclnnStatus set_member_address(const char* api, const aclOpExecutor* executor, Sides sides,
                               std::size_t parameter, std::size_t member, const aclTensorList* list,
                               void* address) {
  return acl::call(api, [&] {
    require_given(list, "tensors");
    const Executor::Side all = parameters_of(executor, sides);
    const std::vector<SharedTensor> given = object(list, "tensors");
    move_tensor(item(item(all, parameter, "irIndex"), member, "relativeIndex"),
                *item(given, member, "relativeIndex"), address);
  });
}

}  // namespace

bool start_run(int arch) try {
  if (ProgramRun::current() == nullptr)
    ProgramRun::start(chip_of(options_from_environment(), static_cast<Arch>(arch)).arch);
  return true;
} catch (const std::exception& problem) {
  ProgramRun::refuse(problem.what());
}

void Tensor::reshape(const Extents& extents) {
  shape = storage_shape = strides = extents;
  std::uint64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis])
    strides[axis] = static_cast<std::int64_t>(stride);
}

bool Tensor::is_contiguous() const {
  Tensor dense;
  dense.reshape(shape);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1 && strides[axis] != dense.strides[axis]) return std::ranges::count(shape, 0) != 0;
  }
  return true;
}

SharedTensor object(const aclTensor* handle, const std::string& name) {
  return find<SharedTensor>(handle, name);
}
std::vector<SharedTensor> object(const aclTensorList* handle, const std::string& name) {
  return members<aclTensor>(handle, name);
}
const Numbers& object(const aclScalar* handle, const std::string& name) {
  return find<Numbers>(handle, name);
}
std::vector<Numbers> object(const aclScalarList* handle, const std::string& name) {
  return members<aclScalar>(handle, name);
}
const Numbers& object(const aclIntArray* handle, const std::string& name) {
  return find<Numbers>(handle, name);
}
const Numbers& object(const aclFloatArray* handle, const std::string& name) {
  return find<Numbers>(handle, name);
}
const Numbers& object(const aclBoolArray* handle, const std::string& name) {
  return find<Numbers>(handle, name);
}
Executor& object(const aclOpExecutor* handle, const std::string& name) {
  return find<Executor>(handle, name);
}

aclOpExecutor* add_executor(Executor executor) {
  return static_cast<aclOpExecutor*>(table<aclOpExecutor, Executor>().add(std::move(executor)));
}

}  // namespace ascsim::aclnn

using namespace ascsim::aclnn;
using ascsim::acl::call;

// The objects here need no setting up, and the device has its own calls.
aclnnStatus aclnnInit(const char* /*configPath*/) { return ACLNN_SUCCESS; }
aclnnStatus aclnnFinalize() { return ACLNN_SUCCESS; }

aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType,
                           const int64_t* stride, int64_t offset, aclFormat format,
                           const int64_t* storageDims, uint64_t storageDimsNum, void* tensorData) {
  return create<aclTensor>(__func__, [&] {
    return std::make_shared<Tensor>(make_tensor(viewDims, viewDimsNum, dataType, stride, offset, format,
                                                storageDims, storageDimsNum, tensorData));
  });
}

aclnnStatus aclInitTensor(aclTensor* tensor, const int64_t* viewDims, uint64_t viewDimsNum,
                          aclDataType dataType, const int64_t* stride, int64_t offset, aclFormat format,
                          const int64_t* storageDims, uint64_t storageDimsNum, void* tensorDataAddr) {
  return call(__func__, [&] {
    // An executor keeps the tensor that it was planned for.
    find<SharedTensor>(tensor, "tensor") =
        std::make_shared<Tensor>(make_tensor(viewDims, viewDimsNum, dataType, stride, offset, format,
                                             storageDims, storageDimsNum, tensorDataAddr));
  });
}

aclScalar* aclCreateScalar(void* value, aclDataType dataType) {
  return create<aclScalar>(__func__, [&] { return make_numbers(value, 1, dataType); });
}
aclIntArray* aclCreateIntArray(const int64_t* value, uint64_t size) {
  return create<aclIntArray>(__func__, [&] { return make_numbers(value, size, ACL_INT64); });
}
aclFloatArray* aclCreateFloatArray(const float* value, uint64_t size) {
  return create<aclFloatArray>(__func__, [&] { return make_numbers(value, size, ACL_FLOAT); });
}
aclBoolArray* aclCreateBoolArray(const bool* value, uint64_t size) {
  return create<aclBoolArray>(__func__, [&] { return make_numbers(value, size, ACL_BOOL); });
}
aclTensorList* aclCreateTensorList(const aclTensor* const* value, uint64_t size) {
  return create<aclTensorList>(__func__, [&] { return items(value, size, "value"); });
}
aclScalarList* aclCreateScalarList(const aclScalar* const* value, uint64_t size) {
  return create<aclScalarList>(__func__, [&] { return items(value, size, "value"); });
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return destroy<SharedTensor>(__func__, tensor); }
aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return destroy<Numbers>(__func__, scalar); }
aclnnStatus aclDestroyIntArray(const aclIntArray* array) { return destroy<Numbers>(__func__, array); }
aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) { return destroy<Numbers>(__func__, array); }
aclnnStatus aclDestroyBoolArray(const aclBoolArray* array) { return destroy<Numbers>(__func__, array); }
aclnnStatus aclDestroyTensorList(const aclTensorList* array) {
  return destroy_list<aclTensor, SharedTensor>(__func__, array);
}
aclnnStatus aclDestroyScalarList(const aclScalarList* array) {
  return destroy_list<aclScalar, Numbers>(__func__, array);
}

aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** viewDims, uint64_t* viewDimsNum) {
  return get_extents(__func__, tensor, &Tensor::shape, viewDims, viewDimsNum);
}
aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** storageDims, uint64_t* storageDimsNum) {
  return get_extents(__func__, tensor, &Tensor::storage_shape, storageDims, storageDimsNum);
}
aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** stridesValue, uint64_t* stridesNum) {
  return get_extents(__func__, tensor, &Tensor::strides, stridesValue, stridesNum);
}
aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset) {
  return get_field(__func__, tensor, &Tensor::offset, offset);
}
aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) {
  return get_field(__func__, tensor, &Tensor::format, format);
}
aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dataType) {
  return get_field(__func__, tensor, &Tensor::type, dataType);
}
aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** addr) {
  return get_field(__func__, tensor, &Tensor::storage, addr);
}
aclnnStatus aclSetRawTensorAddr(aclTensor* tensor, void* addr) {
  return call(__func__, [&] { object(tensor, "tensor")->storage = addr; });
}

aclnnStatus aclGetIntArraySize(const aclIntArray* array, uint64_t* size) {
  return get_count(__func__, array, size);
}
aclnnStatus aclGetFloatArraySize(const aclFloatArray* array, uint64_t* size) {
  return get_count(__func__, array, size);
}
aclnnStatus aclGetBoolArraySize(const aclBoolArray* array, uint64_t* size) {
  return get_count(__func__, array, size);
}
aclnnStatus aclGetTensorListSize(const aclTensorList* tensorList, uint64_t* size) {
  return call(__func__,
              [&] { required(size, "size") = find<List<aclTensor>>(tensorList, "tensorList").size(); });
}
aclnnStatus aclGetScalarListSize(const aclScalarList* scalarList, uint64_t* size) {
  return call(__func__,
              [&] { required(size, "size") = find<List<aclScalar>>(scalarList, "scalarList").size(); });
}

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
  return call(__func__, [&] {
    require_given(executor, "executor");
    object(executor, "executor").repeatable = true;
  });
}
aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) { return destroy<Executor>(__func__, executor); }

aclnnStatus aclSetInputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
  return set_address(__func__, executor, {kInputs}, index, tensor, addr);
}
aclnnStatus aclSetOutputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
  return set_address(__func__, executor, {kOutputs}, index, tensor, addr);
}
aclnnStatus aclSetTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
  return set_address(__func__, executor, {kInputs, kOutputs}, index, tensor, addr);
}
aclnnStatus aclSetDynamicInputTensorAddr(aclOpExecutor* executor, size_t irIndex, size_t relativeIndex,
                                         aclTensorList* tensors, void* addr) {
  return set_member_address(__func__, executor, {kInputs}, irIndex, relativeIndex, tensors, addr);
}
aclnnStatus aclSetDynamicOutputTensorAddr(aclOpExecutor* executor, size_t irIndex, size_t relativeIndex,
                                          aclTensorList* tensors, void* addr) {
  return set_member_address(__func__, executor, {kOutputs}, irIndex, relativeIndex, tensors, addr);
}
aclnnStatus aclSetDynamicTensorAddr(aclOpExecutor* executor, size_t irIndex, size_t relativeIndex,
                                    aclTensorList* tensors, void* addr) {
  return set_member_address(__func__, executor, {kInputs, kOutputs}, irIndex, relativeIndex, tensors, addr);
}
