// Queues and temporary buffers. A queue is a set of buffers and the flags that pass them between two pipes.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ascsim/api/sync.h"
#include "ascsim/api/tensor.h"

namespace AscendC {

using TBufHandle = std::uint8_t*;

struct TQueConfig {
  bool nd2nz = false;
  bool nz2nd = false;
  bool scmBlockGroup = false;
  std::uint32_t bufferLen = 0;
  std::uint32_t bufferNumber = 0;
  std::uint32_t consumerSize = 0;
  TPosition consumer[8] = {};
  bool enableStaticEvtId = false;
  bool enableLoopQueue = false;
};

}  // namespace AscendC

namespace ascsim::api {

/// Where data comes from and goes to, which decides the pipes that a queue joins.
struct Route {
  AscendC::TPosition from;
  AscendC::TPosition to;
};

class Queue {
 public:
  constexpr Queue(Route route, std::int32_t depth, const AscendC::TQueConfig* config)
      : route_(route), depth_(depth), config_(config) {}

  /// `first` starts `count` neighbouring buffers.
  void attach(Buffer* first, std::uint32_t count);
  /// Sets where one of the attached buffers lies.
  void place(std::uint32_t index, std::uint32_t offset, std::uint32_t bytes);

  LocalView allocate();
  void enqueue(const LocalView& tensor, Route route);
  /// Takes `tensor` out of the queue, or the oldest one if it is null.
  LocalView dequeue(const LocalView* tensor, Route route);
  void free(const LocalView& tensor);
  void free_all_events();
  bool has_idle_buffer() const;

  /// For a TBuf.
  LocalView whole() const;
  LocalView part(std::uint64_t bytes, std::uint32_t offset) const;

  AscendC::TPosition position() const;
  /// Whether both vector cores get the same bytes of L1.
  bool is_shared() const { return config_->scmBlockGroup; }
  constexpr Route route() const { return route_; }
  constexpr std::int32_t queued() const { return queued_; }

 private:
  LocalView view_of(Buffer& buffer) const;
  Buffer* checked_buffer(const LocalView& tensor, const char* api) const;
  [[noreturn]] void stop_exhausted() const;
  void check_declaration(std::uint32_t count) const;
  bool is_temporary() const { return depth_ == 0 && route_.from == route_.to; }

  Route route_;
  std::int32_t depth_;
  const AscendC::TQueConfig* config_;
  std::int32_t queued_ = 0;
  std::uint32_t count_ = 0;
  std::uint32_t cursor_ = 0;
  Buffer* buffers_ = nullptr;
  Buffer* oldest_ = nullptr;
};

/// Bits 0 to 2 of a mask that is a number.
template <int bits>
inline constexpr AscendC::TQueConfig kConversions{(bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0};

template <auto mask>
constexpr const AscendC::TQueConfig* config_of() {
  if constexpr (std::is_pointer_v<decltype(mask)>) {
    return mask;
  } else {
    return &kConversions<mask & 7>;
  }
}

/// For an EnQue or DeQue that names other positions than its queue's.
void check_route(const char* api, Route route);
/// Of `TQue<position>`.
constexpr Route route_of(AscendC::TPosition position) {
  using AscendC::TPosition;
  switch (position) {
    case TPosition::VECIN:
    case TPosition::A1:
    case TPosition::B1:
    case TPosition::C1:
    case TPosition::TSCM: return {TPosition::GM, position};
    case TPosition::VECOUT: return {position, TPosition::GM};
    case TPosition::A2: return {TPosition::A1, position};
    case TPosition::B2: return {TPosition::B1, position};
    case TPosition::C2:
    case TPosition::C2PIPE2GM: return {TPosition::C1, position};
    case TPosition::CO1: return {position, TPosition::CO2};
    default: return {position, position};
  }
}

void report_in_place(const char* api);
void report_queued_temporary(const char* api);

}  // namespace ascsim::api

namespace AscendC {

template <TPosition src, TPosition dst, std::int32_t depth, auto mask = 0>
class TQueBind {
 public:
  template <class T>
  ASCSIM_API LocalTensor<T> AllocTensor() {
    static_assert(depth != 0, "a queue of depth 0 works in place: call AllocTensor(tensor)");
    return LocalTensor<T>(queue_.allocate());
  }
  template <class T>
  ASCSIM_API void AllocTensor(LocalTensor<T>& tensor) {
    static_assert(depth == 0, "AllocTensor(tensor) needs a queue of depth 0");
    tensor = LocalTensor<T>(queue_.allocate());
  }

  template <class T>
  ASCSIM_API bool EnQue(const LocalTensor<T>& tensor) {
    return EnQue<src, dst>(tensor);
  }
  template <TPosition srcUserPos, TPosition dstUserPos, class T>
  ASCSIM_API bool EnQue(const LocalTensor<T>& tensor) {
    if constexpr (srcUserPos != src || dstUserPos != dst)
      ascsim::api::check_route("EnQue", {srcUserPos, dstUserPos});
    queue_.enqueue(tensor.view(), {srcUserPos, dstUserPos});
    return true;
  }

  template <class T>
  ASCSIM_API LocalTensor<T> DeQue() {
    return DeQue<src, dst, T>();
  }
  template <TPosition srcUserPos, TPosition dstUserPos, class T>
  ASCSIM_API LocalTensor<T> DeQue() {
    static_assert(depth != 0, "a queue of depth 0 works in place: call DeQue(tensor)");
    if constexpr (srcUserPos != src || dstUserPos != dst)
      ascsim::api::check_route("DeQue", {srcUserPos, dstUserPos});
    return LocalTensor<T>(queue_.dequeue(nullptr, {srcUserPos, dstUserPos}));
  }
  /// For a caller that still has the tensor, and needs only the wait.
  ASCSIM_API TBufHandle DeQue() {
    return reinterpret_cast<TBufHandle>(queue_.dequeue(nullptr, {src, dst}).buffer);
  }
  template <class T>
  ASCSIM_API void DeQue(LocalTensor<T>& tensor) {
    static_assert(depth == 0, "DeQue(tensor) needs a queue of depth 0");
    queue_.dequeue(&tensor.view(), {src, dst});
  }

  template <class T>
  ASCSIM_API void FreeTensor(const LocalTensor<T>& tensor) {
    queue_.free(tensor.view());
  }
  ASCSIM_API void FreeAllEvent() {
    require_depth("FreeAllEvent");
    queue_.free_all_events();
  }
  ASCSIM_API bool VacantInQue() const {
    require_depth("VacantInQue");
    return queue_.queued() < depth;
  }
  ASCSIM_API bool HasTensorInQue() const {
    require_depth("HasTensorInQue");
    return queue_.queued() > 0;
  }
  ASCSIM_API std::int32_t GetTensorCountInQue() const {
    require_depth("GetTensorCountInQue");
    return queue_.queued();
  }
  ASCSIM_API bool HasIdleBuffer() const {
    require_depth("HasIdleBuffer");
    return queue_.has_idle_buffer();
  }

  ASCSIM_API void InitStartBufHandle(TBufHandle startBufhandle, std::uint8_t num, std::uint32_t /*len*/) {
    queue_.attach(reinterpret_cast<ascsim::api::Buffer*>(startBufhandle), num);
  }
  template <class Pool>
  ASCSIM_API void InitBufHandle(Pool* /*bufPool*/, std::uint32_t index, TBufHandle /*bufhandle*/,
                                std::uint32_t curPoolAddr, std::uint32_t len) {
    queue_.place(index, curPoolAddr, len);
  }

  // This one is ascsim's own.
  ASCSIM_API ascsim::api::Queue& queue() { return queue_; }

 private:
  ASCSIM_API static void require_depth([[maybe_unused]] const char* api) {
    if constexpr (depth == 0) ascsim::api::report_in_place(api);
  }

  ascsim::api::Queue queue_{{src, dst}, depth, ascsim::api::config_of<mask>()};
};

template <TPosition pos, std::int32_t depth, auto mask = 0>
class TQue : public TQueBind<ascsim::api::route_of(pos).from, ascsim::api::route_of(pos).to, depth, mask> {};

template <TPosition pos, std::int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<pos, TPosition::TSCM, depth, mask>;

template <TPosition pos = TPosition::LCM>
class TBuf : public TQueBind<pos, pos, 0> {
 public:
  template <class T>
  ASCSIM_API LocalTensor<T> Get() {
    return LocalTensor<T>(this->queue().whole());
  }
  template <class T>
  ASCSIM_API LocalTensor<T> Get(std::uint32_t len) {
    return GetWithOffset<T>(len, 0);
  }
  template <class T>
  ASCSIM_API LocalTensor<T> GetWithOffset(std::uint32_t size, std::uint32_t bufOffset) {
    return LocalTensor<T>(this->queue().part(ascsim::api::bytes_of<PrimT<T>>(size), bufOffset));
  }

  // A TBuf takes a queue's calls, but it always holds its one buffer: there is nothing to free or to order.
  template <class T>
  ASCSIM_API LocalTensor<T> AllocTensor() {
    return Get<T>();
  }
  template <class T>
  ASCSIM_API LocalTensor<T> DeQue() {
    ascsim::api::report_queued_temporary("DeQue");
    return Get<T>();
  }
  template <class T>
  ASCSIM_API void EnQue(const LocalTensor<T>& /*tensor*/) {
    ascsim::api::report_queued_temporary("EnQue");
  }
  template <class T>
  ASCSIM_API void FreeTensor(const LocalTensor<T>& /*tensor*/) {}
};

}  // namespace AscendC
