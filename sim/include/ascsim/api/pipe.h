// What hands out buffers and event IDs: TPipe, TBufPool and LocalMemAllocator.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <tuple>

#include "ascsim/api/queue.h"

namespace AscendC {

class TPipe;
struct DataCopyParams;

enum class Hardware : std::uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };
inline constexpr std::uint32_t defaultBufIDSize = 4;

constexpr Hardware GetPhyType(TPosition pos) {
  switch (pos) {
    case TPosition::GM:
    case TPosition::CO2: return Hardware::GM;
    case TPosition::A1:
    case TPosition::B1:
    case TPosition::C1:
    case TPosition::SPM:
    case TPosition::TSCM: return Hardware::L1;
    case TPosition::A2: return Hardware::L0A;
    case TPosition::B2: return Hardware::L0B;
    case TPosition::C2: return Hardware::BIAS;
    case TPosition::CO1: return Hardware::L0C;
    case TPosition::C2PIPE2GM: return Hardware::FIXBUF;
    default: return Hardware::UB;
  }
}

}  // namespace AscendC

namespace ascsim::api {

inline constexpr std::uint32_t kPipeBuffers = 64;
inline constexpr std::uint32_t kPoolBuffers = 16;

struct Extent {
  std::uint32_t offset;
  std::uint32_t bytes;
};

/// A range of UB, and the records of the buffers that are cut from it.
struct Pool {
  const char* owner = "";
  Buffer* buffers = nullptr;
  std::uint32_t capacity = 0;
  std::uint32_t used = 0;
  std::uint32_t begin = 0;
  std::uint32_t next = 0;
  std::uint32_t end = 0;
  Pool* parent = nullptr;  // the pool that it was cut from, unless that is the TPipe
  bool has_turn = false;

  void give(Queue& queue, std::uint32_t count, std::uint32_t bytes);
  void give(Queue& queue, std::initializer_list<Extent> extents);
  /// Gives `child` bytes of its own, or the first bytes of `shared`.
  void give(Pool& child, AscendC::TPosition position, std::uint32_t bytes, const Pool* shared);
  void take_position_of(const Pool& other);
  Buffer* record(std::uint32_t index);
  /// Waits for the work on its buffers, and makes all of its bytes available again.
  void reset();
  void close();
};

template <std::uint32_t count>
class PoolWithRecords : public Pool {
 public:
  explicit PoolWithRecords(const char* name) : Pool{name, records_, count} {}
  PoolWithRecords(const PoolWithRecords&) = delete;
  PoolWithRecords& operator=(const PoolWithRecords&) = delete;

 private:
  Buffer records_[count];
};

/// The calls that TPipe and TBufPool share.
template <std::uint32_t capacity>
class BufferSource {
 public:
  explicit BufferSource(const char* name) : ascsim_pool(name) {}

  template <class T>
  ASCSIM_API bool InitBuffer(T& que, std::uint8_t num, std::uint32_t len) {
    ascsim_pool.give(que.queue(), num, len);
    return true;
  }
  template <AscendC::TPosition pos>
  ASCSIM_API bool InitBuffer(AscendC::TBuf<pos>& buf, std::uint32_t len) {
    return InitBuffer(buf, 1, len);
  }
  template <class T, class U, class V, class... Addrs>
  ASCSIM_API bool InitBuffer(T& que, const std::tuple<U, V>& addr0, const Addrs&... addrs) {
    ascsim_pool.give(que.queue(), {extent(addr0), extent(addrs)...});
    return true;
  }
  template <class T>
  ASCSIM_API bool InitBufPool(T& bufPool, std::uint32_t len) {
    ascsim_pool.give(bufPool.ascsim_pool, T::poolPos, len, nullptr);
    return true;
  }
  template <class T, class U>
  ASCSIM_API bool InitBufPool(T& bufPool, std::uint32_t len, U& shareBuf) {
    ascsim_pool.give(bufPool.ascsim_pool, T::poolPos, len, &shareBuf.ascsim_pool);
    return true;
  }

  PoolWithRecords<capacity> ascsim_pool;  // EXTERN_IMPL_BUFPOOL puts one of this name in the user's class

 private:
  template <class U, class V>
  static Extent extent(const std::tuple<U, V>& address) {
    return {static_cast<std::uint32_t>(std::get<0>(address)),
            static_cast<std::uint32_t>(std::get<1>(address))};
  }
};

void open_pipe(AscendC::TPipe& pipe);
void reset_pipe(AscendC::TPipe& pipe);
void close_pipe(AscendC::TPipe& pipe, bool drain);
AscendC::TPipe* open_pipe_or_null();

AscendC::TEventID allocate_event_id(AscendC::HardEvent event);
AscendC::TEventID fetch_event_id(AscendC::HardEvent event);
void release_event_id(AscendC::HardEvent event, int id);

/// Where allocation starts: after the `__ubuf__` arrays.
std::uint32_t first_free_byte();
/// The same, for a new LocalMemAllocator.
std::uint32_t open_allocator(AscendC::TPosition position);
LocalView allocate_from(std::uint32_t& next, AscendC::TPosition position, std::uint64_t bytes);
/// All the UB above what has been handed out: the scratch space of high-level calls. It may be empty.
LocalView stack_buffer();
/// The same for the user, whose earlier such tensors then lose their bytes.
LocalView pop_stack_buffer(AscendC::TPosition position);
void report_large_pool(std::uint32_t buffers);

/// Moves rows between a tensor and the GM that `InitSpmBuffer` named.
void set_spill_space(isa::GmRef place, std::int32_t bytes);
void spill(Mode mode, isa::UbRef tensor, const AscendC::DataCopyParams& rows, std::int32_t offset);
void spill(Mode mode, isa::UbRef tensor, std::uint64_t bytes, std::int32_t offset);

}  // namespace ascsim::api

namespace AscendC {

class TPipe : public ascsim::api::BufferSource<ascsim::api::kPipeBuffers> {
 public:
  ASCSIM_API TPipe() : BufferSource("TPipe") { Init(); }
  ASCSIM_API ~TPipe() { Destroy(); }
  /// A copy goes on handing out UB where the original stands, and neither knows what the other gives later.
  ASCSIM_API TPipe(const TPipe& other) : BufferSource("TPipe") { *this = other; }
  ASCSIM_API TPipe& operator=(const TPipe& other) {
    ascsim_pool.take_position_of(other.ascsim_pool);
    return *this;
  }

  ASCSIM_API void Init() { ascsim::api::open_pipe(*this); }
  ASCSIM_API void Reset() { ascsim::api::reset_pipe(*this); }
  ASCSIM_API void Destroy() { ascsim::api::close_pipe(*this, true); }
  ASCSIM_API void DestroyWithoutPipeAll() { ascsim::api::close_pipe(*this, false); }

  // Event IDs belong to the core, so these also work through the null pointer of a kernel without a TPipe.
  template <HardEvent evt>
  ASCSIM_API static TEventID AllocEventID() {
    return ascsim::api::allocate_event_id(evt);
  }
  template <HardEvent evt>
  ASCSIM_API static void ReleaseEventID(TEventID id) {
    ascsim::api::release_event_id(evt, id);
  }
  template <HardEvent evt>
  ASCSIM_API static TEventID FetchEventID() {
    return ascsim::api::fetch_event_id(evt);
  }
  ASCSIM_API static TEventID FetchEventID(HardEvent evt) { return ascsim::api::fetch_event_id(evt); }
  ASCSIM_API static MutexID AllocMutexID() { return AscendC::AllocMutexID(); }
  ASCSIM_API static void ReleaseMutexID(MutexID id) { AscendC::ReleaseMutexID(id); }

  ASCSIM_API std::uint8_t* GetBaseAddr(std::int8_t logicPos) const {
    return reinterpret_cast<std::uint8_t*>(
        LocalTensor<std::uint8_t>(static_cast<TPosition>(logicPos), 0, 0).GetPhyAddr());
  }

  template <class T>
  ASCSIM_API void InitSpmBuffer(const GlobalTensor<T>& workspace, std::int32_t bufferSize) {
    ascsim::api::set_spill_space(workspace.place(), bufferSize);
  }
  template <class T>
  ASCSIM_API void WriteSpmBuffer(const LocalTensor<T>& writeBuffer, const DataCopyParams& copyParams,
                                 std::int32_t writeOffset = 0) {
    ascsim::api::spill(ascsim::Mode::write, writeBuffer.place(), copyParams, writeOffset);
  }
  template <class T>
  ASCSIM_API void WriteSpmBuffer(const LocalTensor<T>& writeBuffer, std::int32_t writeSize,
                                 std::int32_t writeOffset = 0) {
    ascsim::api::spill(ascsim::Mode::write, writeBuffer.place(), ascsim::api::bytes_of<PrimT<T>>(writeSize),
                       writeOffset);
  }
  template <class T>
  ASCSIM_API void ReadSpmBuffer(const LocalTensor<T>& readBuffer, const DataCopyParams& copyParams,
                                std::int32_t readOffset = 0) {
    ascsim::api::spill(ascsim::Mode::read, readBuffer.place(), copyParams, readOffset);
  }
  template <class T>
  ASCSIM_API void ReadSpmBuffer(const LocalTensor<T>& readBuffer, std::int32_t readSize,
                                std::int32_t readOffset = 0) {
    ascsim::api::spill(ascsim::Mode::read, readBuffer.place(), ascsim::api::bytes_of<PrimT<T>>(readSize),
                       readOffset);
  }
};

template <TPosition pos, std::uint32_t bufIDSize = defaultBufIDSize>
class TBufPool : public ascsim::api::BufferSource<bufIDSize> {
 public:
  static constexpr TPosition poolPos = pos;

  ASCSIM_API TBufPool() : ascsim::api::BufferSource<bufIDSize>("TBufPool") {
    if constexpr (bufIDSize > ascsim::api::kPoolBuffers) ascsim::api::report_large_pool(bufIDSize);
  }
  ASCSIM_API ~TBufPool() { this->ascsim_pool.close(); }
  ASCSIM_API void Reset() { this->ascsim_pool.reset(); }
};

template <Hardware hard = Hardware::UB>
class LocalMemAllocator {
  static_assert(hard != Hardware::GM && hard != Hardware::MAX,
                "LocalMemAllocator takes a memory inside a core");
  static constexpr TPosition kPosition = hard == Hardware::UB     ? TPosition::VECCALC
                                         : hard == Hardware::L1   ? TPosition::A1
                                         : hard == Hardware::L0A  ? TPosition::A2
                                         : hard == Hardware::L0B  ? TPosition::B2
                                         : hard == Hardware::L0C  ? TPosition::CO1
                                         : hard == Hardware::BIAS ? TPosition::C2
                                                                  : TPosition::C2PIPE2GM;

 public:
  ASCSIM_API LocalMemAllocator() : next_(ascsim::api::open_allocator(kPosition)) {}

  ASCSIM_API std::uint32_t GetCurAddr() const { return next_; }

  template <TPosition pos, class DataType>
  ASCSIM_API LocalTensor<DataType> Alloc(std::uint32_t tileSize) {
    return LocalTensor<DataType>(
        ascsim::api::allocate_from(next_, pos, ascsim::api::bytes_of<PrimT<DataType>>(tileSize)));
  }
  template <class DataType>
  ASCSIM_API LocalTensor<DataType> Alloc(std::uint32_t tileSize) {
    return Alloc<kPosition, DataType>(tileSize);
  }
  template <TPosition pos, class DataType, std::uint32_t tileSize>
  ASCSIM_API LocalTensor<DataType> Alloc() {
    return Alloc<pos, DataType>(tileSize);
  }
  template <class DataType, std::uint32_t tileSize>
  ASCSIM_API LocalTensor<DataType> Alloc() {
    return Alloc<DataType>(tileSize);
  }
  template <class Trait>
  ASCSIM_API LocalTensor<Trait> Alloc(const typename Trait::LiteLayoutType& layout = {}) {
    return Alloc<Trait::tPos, Trait>(layout.GetSize());
  }

 private:
  std::uint32_t next_;
};

template <class T, TPosition pos>
ASCSIM_API bool PopStackBuffer(LocalTensor<T>& popLocal) {
  popLocal = LocalTensor<T>(ascsim::api::pop_stack_buffer(pos));
  return popLocal.GetLength() != 0;
}

}  // namespace AscendC

ASCSIM_API AscendC::TPipe* GetTPipePtr() { return ascsim::api::open_pipe_or_null(); }

namespace AscendC {
using ::GetTPipePtr;
}

/// Makes the user's class a pool that `InitBufPool` takes.
#define EXTERN_IMPL_BUFPOOL(Class, position, capacity)                                   \
 public:                                                                                 \
  static constexpr ::AscendC::TPosition poolPos = position;                              \
  ::ascsim::api::PoolWithRecords<capacity> ascsim_pool{#Class};                          \
  ASCSIM_API ~Class() { ascsim_pool.close(); }                                           \
  ASCSIM_API void Init() { ascsim_pool.used = 0, ascsim_pool.next = ascsim_pool.begin; } \
  ASCSIM_API void Reset() { ascsim_pool.reset(); }                                       \
  ASCSIM_API ::AscendC::TBufHandle GetBufHandle(std::uint8_t offset) {                   \
    return reinterpret_cast<::AscendC::TBufHandle>(ascsim_pool.record(offset));          \
  }                                                                                      \
  ASCSIM_API void SetCurAddr(std::uint32_t curAddr) { ascsim_pool.next = curAddr; }      \
  ASCSIM_API std::uint32_t GetCurAddr() const { return ascsim_pool.next; }               \
  ASCSIM_API void SetCurBufSize(std::uint8_t size) { ascsim_pool.used = size; }          \
  ASCSIM_API std::uint8_t GetCurBufSize() const { return ascsim_pool.used; }
