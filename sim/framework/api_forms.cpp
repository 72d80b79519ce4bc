// The parts of a definition that shape only the operator's aclnn call.
#include "ascsim/framework/op_def.h"

namespace ops {
namespace {

using ascsim::framework::ApiForm;

template <class Builder, class T>
Builder& set(Builder* builder, T& member, const std::type_identity_t<T>& value) {
  member = value;
  return *builder;
}

}  // namespace

OpParamDef& OpParamDef::AutoContiguous() { return set(this, declared.api.made_contiguous, true); }
OpParamDef& OpParamDef::IgnoreContiguous() { return set(this, declared.api.any_strides, true); }
OpParamDef& OpParamDef::Scalar() { return set(this, declared.api.kind, ApiForm::scalar); }
OpParamDef& OpParamDef::ScalarList() { return set(this, declared.api.kind, ApiForm::scalars); }
OpParamDef& OpParamDef::To(ge::DataType type) { return set(this, declared.api.converted_to, type); }
OpParamDef& OpParamDef::To(const char* input) { return set(this, declared.api.converted_like, input); }
OpParamDef& OpParamDef::Version(std::uint32_t version) { return set(this, declared.api.version, version); }

OpParamDef& OpParamDef::ValueDepend(Option option, DependScope /*scope*/) {
  return option == IGNORE ? *this : set(this, declared.api.kind, ApiForm::values);
}

OpAttrDef& OpAttrDef::Version(std::uint32_t version) { return set(this, declared.version, version); }

OpAICoreDef& OpAICoreDef::LaunchWithZeroEleOutputTensors(bool launches) {
  return set(this, launches_for_nothing, launches);
}

OpDef& OpDef::FormatMatchMode(FormatCheckOption option) {
  return set(this, definition_->strict_formats, option == FormatCheckOption::STRICT);
}

}  // namespace ops
