// What the framework hands to an operator's inference and tiling functions.
// An `index` counts the tensors that are present. An `irIndex` counts the definition's inputs or outputs,
// each of which may be absent or a list. A getter gives null for a tensor that is not there.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "ascsim/framework/tensor.h"
#include "platform/platform_infos_def.h"

namespace gert {

struct AnchorInstanceInfo {
  std::size_t GetInstanceStart() const { return start; }
  std::size_t GetInstanceNum() const { return count; }

  std::size_t start = 0;
  std::size_t count = 0;
};

}  // namespace gert

namespace ascsim::framework {

/// The inputs, or the outputs.
struct Side {
  gert::Tensor* at(std::size_t index);
  gert::Tensor* at(std::size_t ir_index, std::size_t member);
  const gert::AnchorInstanceInfo* anchor(std::size_t ir_index) const;

  std::vector<gert::Tensor> tensors;
  std::vector<gert::AnchorInstanceInfo> anchors;
};

}  // namespace ascsim::framework

namespace gert {

struct ComputeNodeInfo {
  const char* GetNodeType() const { return type.c_str(); }
  const char* GetNodeName() const { return type.c_str(); }
  std::size_t GetIrInputsNum() const { return inputs.anchors.size(); }
  std::size_t GetIrOutputsNum() const { return outputs.anchors.size(); }
  std::size_t GetInputsNum() const { return inputs.tensors.size(); }
  std::size_t GetOutputsNum() const { return outputs.tensors.size(); }
  const AnchorInstanceInfo* GetInputInstanceInfo(std::size_t irIndex) const { return inputs.anchor(irIndex); }
  const AnchorInstanceInfo* GetOutputInstanceInfo(std::size_t irIndex) const {
    return outputs.anchor(irIndex);
  }
  const CompileTimeTensorDesc* GetInputTdInfo(std::size_t index) const { return inputs.at(index); }
  const CompileTimeTensorDesc* GetOutputTdInfo(std::size_t index) const { return outputs.at(index); }
  CompileTimeTensorDesc* MutableInputTdInfo(std::size_t index) const { return inputs.at(index); }
  CompileTimeTensorDesc* MutableOutputTdInfo(std::size_t index) const { return outputs.at(index); }
  const RuntimeAttrs* GetAttrs() const { return &attrs; }

  std::string type;
  mutable ascsim::framework::Side inputs;
  mutable ascsim::framework::Side outputs;
  RuntimeAttrs attrs;
};

class ExtendedKernelContext {
 public:
  explicit ExtendedKernelContext(const ComputeNodeInfo& node) : node_(&node) {}

  const char* GetNodeType() const { return node_->GetNodeType(); }
  const char* GetNodeName() const { return node_->GetNodeName(); }
  const ComputeNodeInfo* GetComputeNodeInfo() const { return node_; }
  std::size_t GetComputeNodeInputNum() const { return node_->GetInputsNum(); }
  std::size_t GetComputeNodeOutputNum() const { return node_->GetOutputsNum(); }
  const RuntimeAttrs* GetAttrs() const { return node_->GetAttrs(); }
  const AnchorInstanceInfo* GetIrInputInstanceInfo(std::size_t irIndex) const {
    return node_->inputs.anchor(irIndex);
  }
  const AnchorInstanceInfo* GetIrOutputInstanceInfo(std::size_t irIndex) const {
    return node_->outputs.anchor(irIndex);
  }

  const Tensor* GetInputTensor(std::size_t index) const { return node_->inputs.at(index); }
  const Tensor* GetDynamicInputTensor(std::size_t irIndex, std::size_t member) const {
    return node_->inputs.at(irIndex, member);
  }
  const Tensor* GetOptionalInputTensor(std::size_t irIndex) const {
    return GetDynamicInputTensor(irIndex, 0);
  }
  const Tensor* GetRequiredInputTensor(std::size_t irIndex) const {
    return GetDynamicInputTensor(irIndex, 0);
  }

  const CompileTimeTensorDesc* GetInputDesc(std::size_t index) const { return GetInputTensor(index); }
  const CompileTimeTensorDesc* GetDynamicInputDesc(std::size_t irIndex, std::size_t member) const {
    return GetDynamicInputTensor(irIndex, member);
  }
  const CompileTimeTensorDesc* GetOptionalInputDesc(std::size_t irIndex) const {
    return GetDynamicInputDesc(irIndex, 0);
  }
  const CompileTimeTensorDesc* GetRequiredInputDesc(std::size_t irIndex) const {
    return GetDynamicInputDesc(irIndex, 0);
  }
  const CompileTimeTensorDesc* GetOutputDesc(std::size_t index) const { return output(index); }

 protected:
  Tensor* output(std::size_t index) const { return node_->outputs.at(index); }

 private:
  const ComputeNodeInfo* node_;
};

class InferShapeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  const Shape* GetInputShape(std::size_t index) const;
  const Shape* GetDynamicInputShape(std::size_t irIndex, std::size_t member) const;
  const Shape* GetOptionalInputShape(std::size_t irIndex) const { return GetDynamicInputShape(irIndex, 0); }
  const Shape* GetRequiredInputShape(std::size_t irIndex) const { return GetDynamicInputShape(irIndex, 0); }
  Shape* GetOutputShape(std::size_t index);
};

/// Shapes are always known here, so functions that take this are compiled and never called.
class InferShapeRangeContext : public ExtendedKernelContext {
 public:
  const Range<Shape>* GetInputShapeRange(std::size_t /*index*/) const { return nullptr; }
  const Range<Shape>* GetOptionalInputShapeRange(std::size_t /*irIndex*/) const { return nullptr; }
  const Range<Shape>* GetDynamicInputShapeRange(std::size_t /*irIndex*/, std::size_t /*member*/) const {
    return nullptr;
  }
  const Range<Tensor>* GetInputTensorRange(std::size_t /*index*/) const { return nullptr; }
  Range<Shape>* GetOutputShapeRange(std::size_t /*index*/) { return nullptr; }
};

class InferDataTypeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;

  ge::DataType GetInputDataType(std::size_t index) const;
  ge::DataType GetDynamicInputDataType(std::size_t irIndex, std::size_t member) const;
  ge::DataType GetOptionalInputDataType(std::size_t irIndex) const {
    return GetDynamicInputDataType(irIndex, 0);
  }
  ge::DataType GetRequiredInputDataType(std::size_t irIndex) const {
    return GetDynamicInputDataType(irIndex, 0);
  }
  ge::DataType GetOutputDataType(std::size_t index) const;
  ge::graphStatus SetOutputDataType(std::size_t index, ge::DataType type);
};

class TilingParseContext : public ExtendedKernelContext {
 public:
  TilingParseContext(const ComputeNodeInfo& node, void* compile_info)
      : ExtendedKernelContext(node), compile_info_(compile_info) {}

  template <class T>
  T* GetCompiledInfo() {
    return static_cast<T*>(compile_info_);
  }
  const char* GetCompiledJson() const { return "{}"; }
  fe::PlatFormInfos* GetPlatformInfo() const { return &fe::PlatFormInfos::instance(); }

 private:
  void* compile_info_;
};

class TilingData {
 public:
  static constexpr std::size_t kCapacity = 1 << 20;

  std::size_t GetCapacity() const { return kCapacity; }
  std::size_t GetDataSize() const { return size_; }
  void SetDataSize(std::size_t size) { size_ = size; }
  void* GetData() { return bytes_.data(); }
  const void* GetData() const { return bytes_.data(); }

  template <class T>
  ge::graphStatus Append(const T* values, std::size_t count) {
    if (size_ > kCapacity || count > (kCapacity - size_) / sizeof(T)) return ge::GRAPH_FAILED;
    std::memcpy(bytes_.data() + size_, values, count * sizeof(T));
    size_ += count * sizeof(T);
    return ge::GRAPH_SUCCESS;
  }
  template <class T>
  ge::graphStatus Append(const T& value) {
    return Append(&value, 1);
  }

 private:
  std::vector<std::uint8_t> bytes_ = std::vector<std::uint8_t>(kCapacity);
  std::size_t size_ = 0;
};

class TilingContext : public ExtendedKernelContext {
 public:
  static constexpr std::size_t kMaxWorkspaces = 16;

  TilingContext(const ComputeNodeInfo& node, const void* compile_info)
      : ExtendedKernelContext(node), compile_info_(compile_info) {}

  const StorageShape* GetInputShape(std::size_t index) const;
  const StorageShape* GetDynamicInputShape(std::size_t irIndex, std::size_t member) const;
  const StorageShape* GetOptionalInputShape(std::size_t irIndex) const {
    return GetDynamicInputShape(irIndex, 0);
  }
  const StorageShape* GetRequiredInputShape(std::size_t irIndex) const {
    return GetDynamicInputShape(irIndex, 0);
  }
  const StorageShape* GetOutputShape(std::size_t index) const;
  /// Every tensor is contiguous.
  bool InputIsView(std::size_t /*index*/) const { return false; }
  bool DynamicInputIsView(std::size_t /*irIndex*/, std::size_t /*member*/) const { return false; }
  bool OptionalInputIsView(std::size_t /*irIndex*/) const { return false; }
  bool OutputIsView(std::size_t /*index*/) const { return false; }
  /// Only a view has strides.
  const Stride* GetInputStride(std::size_t /*index*/) const { return nullptr; }
  const Stride* GetDynamicInputStride(std::size_t /*irIndex*/, std::size_t /*member*/) const {
    return nullptr;
  }
  const Stride* GetOptionalInputStride(std::size_t /*irIndex*/) const { return nullptr; }
  const Stride* GetRequiredInputStride(std::size_t /*irIndex*/) const { return nullptr; }
  const Stride* GetOutputStride(std::size_t /*index*/) const { return nullptr; }

  template <class T = void>
  const T* GetCompileInfo() const {
    return static_cast<const T*>(compile_info_);
  }
  fe::PlatFormInfos* GetPlatformInfo() const { return &fe::PlatFormInfos::instance(); }
  std::int32_t GetDeterministic() const { return 0; }
  std::int32_t GetDeterministicLevel() const { return 0; }

  TilingData* GetRawTilingData() { return &data_; }
  template <class T>
  T* GetTilingData() {
    if (sizeof(T) > data_.GetCapacity()) return nullptr;
    data_.SetDataSize(sizeof(T));
    return static_cast<T*>(data_.GetData());
  }
  std::size_t* GetWorkspaceSizes(std::size_t count);
  std::size_t GetWorkspaceNum() const { return workspace_count_; }

  ge::graphStatus SetTilingKey(std::uint64_t key) { return set(key_, key); }
  std::uint64_t GetTilingKey() const { return key_; }
  ge::graphStatus SetBlockDim(std::uint32_t blocks) { return set(blocks_, blocks); }
  std::uint32_t GetBlockDim() const { return blocks_; }
  ge::graphStatus SetSimdNumBlocks(std::uint32_t blocks) { return SetBlockDim(blocks); }
  std::uint32_t GetSimdNumBlocks() const { return blocks_; }
  // The rest are kept for the tiling function to read back. They change nothing in a launch on vector cores.
  ge::graphStatus SetLocalMemorySize(std::uint32_t bytes) { return set(local_memory_, bytes); }
  ge::graphStatus SetDynUBufSize(std::uint32_t bytes) { return SetLocalMemorySize(bytes); }
  std::uint32_t GetLocalMemorySize() const { return local_memory_; }
  std::uint32_t GetDynUBufSize() const { return local_memory_; }
  ge::graphStatus SetScheduleMode(std::uint32_t mode) { return set(schedule_mode_, mode); }
  std::uint32_t GetScheduleMode() const { return schedule_mode_; }
  ge::graphStatus SetNeedAtomic(bool needed) { return set(need_atomic_, needed); }
  bool NeedAtomic() const { return need_atomic_; }

 private:
  template <class T>
  static ge::graphStatus set(T& member, T value) {
    member = value;
    return ge::GRAPH_SUCCESS;
  }

  const void* compile_info_;
  TilingData data_;
  std::size_t workspaces_[kMaxWorkspaces] = {};
  std::size_t workspace_count_ = 0;
  std::uint64_t key_ = 0;
  std::uint32_t blocks_ = 0;
  std::uint32_t local_memory_ = 0;
  std::uint32_t schedule_mode_ = 0;
  bool need_atomic_ = false;
};

}  // namespace gert
