// The objects that aclnn calls take.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "acl/acl.h"
#include "sim/acl/aclnn_state.h"

namespace ascsim::test {
namespace {

using aclnn::Extents;
using testing::ElementsAre;
using testing::HasSubstr;

aclTensor* tensor_of(const Extents& shape, const std::int64_t* strides = nullptr) {
  return aclCreateTensor(shape.data(), shape.size(), ACL_FLOAT, strides, 0, ACL_FORMAT_ND, nullptr, 0,
                         nullptr);
}

RC_GTEST_PROP(Aclnn, ATensorIsContiguousIfItsElementsLieInOrder, ()) {
  const std::size_t rank = *rc::gen::inRange(0, 4);
  const auto small = [&](int end) {
    return *rc::gen::container<Extents>(rank, rc::gen::resize(100, rc::gen::inRange<std::int64_t>(0, end)));
  };
  const Extents shape = small(4);
  const Extents strides = small(5);
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) count *= extent;
  bool in_order = true;
  for (std::int64_t element = 0; element < count; ++element) {
    std::int64_t place = 0;
    for (std::int64_t axis = std::ssize(shape), rest = element; axis-- > 0; rest /= shape[axis])
      place += rest % shape[axis] * strides[axis];
    in_order &= place == element;
  }
  aclTensor* tensor = tensor_of(shape, strides.data());
  RC_ASSERT(aclnn::object(tensor, "tensor")->is_contiguous() == in_order);
  aclDestroyTensor(tensor);
}

TEST(Aclnn, ATensorWithoutStridesIsInRowMajorOrder) {
  std::int64_t* strides = nullptr;
  std::uint64_t rank = 0;
  ASSERT_EQ(aclGetViewStrides(tensor_of({2, 3, 5}), &strides, &rank), ACLNN_SUCCESS);
  EXPECT_THAT(Extents(strides, strides + rank), ElementsAre(15, 5, 1));
  delete[] strides;
}

TEST(Aclnn, ANegativeExtentGivesNoTensor) {
  EXPECT_EQ(tensor_of({4, -1}), nullptr);
  EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("viewDims holds a negative number"));
}

TEST(Aclnn, DestroyingAListDestroysItsMembers) {
  const aclTensor* member = tensor_of({4});
  const aclTensor* members[] = {member, member};
  aclDataType type = ACL_DT_UNDEFINED;
  EXPECT_EQ(aclDestroyTensorList(aclCreateTensorList(members, 2)), ACLNN_SUCCESS);
  EXPECT_EQ(aclGetDataType(member, &type), ACLNN_ERR_PARAM_INVALID);
  EXPECT_EQ(aclGetDataType(nullptr, &type), ACLNN_ERR_PARAM_NULLPTR);
}

TEST(Aclnn, AnExecutorsTensorsAreCountedThroughItsListsAndThenItsOutputs) {
  aclTensor* tensors[] = {tensor_of({1}), tensor_of({2}), tensor_of({3})};
  const auto shared = [&](int index) { return aclnn::object(tensors[index], "tensor"); };
  aclOpExecutor* executor =
      aclnn::add_executor({.inputs = {{shared(0), shared(1)}, {nullptr}}, .outputs = {{shared(2)}}});
  char places[2];
  EXPECT_EQ(aclSetTensorAddr(executor, 3, tensor_of({3}), &places[0]), ACLNN_SUCCESS);
  EXPECT_EQ(aclSetDynamicInputTensorAddr(executor, 0, 1, aclCreateTensorList(tensors, 2), &places[1]),
            ACLNN_SUCCESS);
  EXPECT_EQ(shared(2)->storage, &places[0]);
  EXPECT_EQ(shared(1)->storage, &places[1]);
  EXPECT_EQ(aclSetInputTensorAddr(executor, 2, tensors[0], places), ACLNN_ERR_PARAM_INVALID);
  EXPECT_EQ(aclSetOutputTensorAddr(executor, 1, tensors[2], places), ACLNN_ERR_PARAM_INVALID);
  EXPECT_EQ(aclSetOutputTensorAddr(nullptr, 0, tensors[2], places), ACLNN_ERR_INNER_NULLPTR);
}

}  // namespace
}  // namespace ascsim::test
