// How an operator's host files register their functions.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>

#include "ascsim/framework/context.h"

namespace ascsim::framework {

struct Functions {
  ge::graphStatus (*infer_shape)(gert::InferShapeContext*) = nullptr;
  ge::graphStatus (*infer_type)(gert::InferDataTypeContext*) = nullptr;
  ge::graphStatus (*tiling)(gert::TilingContext*) = nullptr;
  ge::graphStatus (*parse)(gert::TilingParseContext*) = nullptr;
  void* (*make_compile_info)() = nullptr;
};

/// An operator's functions may come from several files.
Functions& functions_of(const std::string& op);

}  // namespace ascsim::framework

namespace gert {

class OpImplRegisterV2 {
  using Functions = ascsim::framework::Functions;
  using Indices = std::initializer_list<std::int32_t>;

 public:
  explicit OpImplRegisterV2(const char* op) : functions_(&ascsim::framework::functions_of(op)) {}

  OpImplRegisterV2& InferShape(decltype(Functions::infer_shape) function);
  OpImplRegisterV2& InferDataType(decltype(Functions::infer_type) function);
  OpImplRegisterV2& Tiling(decltype(Functions::tiling) function, std::size_t maxTilingDataSize = 0);
  template <class CompileInfo>
  OpImplRegisterV2& TilingParse(decltype(Functions::parse) function) {
    functions_->parse = function;
    functions_->make_compile_info = []() -> void* { return new CompileInfo(); };
    return *this;
  }

  // Shapes are known, and host functions can read the values of every input.
  OpImplRegisterV2& InferShapeRange(ge::graphStatus (*)(InferShapeRangeContext*)) { return *this; }
  OpImplRegisterV2& InputsDataDependency(Indices) { return *this; }
  OpImplRegisterV2& TilingInputsDataDependency(Indices) { return *this; }
  OpImplRegisterV2& OutputShapeDependOnCompute(Indices) { return *this; }
  /// A launch needs no key to find a compiled kernel by.
  OpImplRegisterV2& GenSimplifiedKey(ge::graphStatus (*)(TilingContext*, ge::char_t*)) { return *this; }
  OpImplRegisterV2& HostInputs(Indices) { return *this; }
  OpImplRegisterV2& InferOutDataTypeSameWithFirstInput();
  /// Only the vendor's graph compiler sets these.
  template <class... Default>
  OpImplRegisterV2& PrivateAttr(const char* /*name*/, const Default&... /*value*/) {
    return *this;
  }

 private:
  Functions* functions_;
};

}  // namespace gert

#define ASCSIM_JOIN_NOW(a, b) a##b
#define ASCSIM_UNIQUE(prefix, number) ASCSIM_JOIN_NOW(prefix, number)
#define IMPL_OP(op)                                                                         \
  [[maybe_unused]] static ::gert::OpImplRegisterV2 ASCSIM_UNIQUE(ascsim_op_, __COUNTER__) = \
      ::gert::OpImplRegisterV2(#op)
#define IMPL_OP_OPTILING IMPL_OP
#define IMPL_OP_INFERSHAPE IMPL_OP
