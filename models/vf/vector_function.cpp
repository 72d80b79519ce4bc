#include "models/vf/vector_function.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "models/events/environment.h"
#include "models/isa/bounds.h"
#include "models/isa/constraint.h"
#include "models/isa/issuer.h"
#include "models/isa/reg/used_lanes.h"
#include "models/isa/sync_editor.h"
#include "models/machine/capabilities.h"
#include "models/support/memo.h"
#include "models/vf/execution.h"
#include "models/vf/recorder.h"
#include "models/vf/rules.h"
#include "models/vf/scope.h"

namespace ascsim::isa {
namespace {

const Definition& kFunction = define({.api = "asc_vf_call",
                                      .mnemonic = "VF",
                                      .summary = "runs a vector function",
                                      .unit = Unit::vector,
                                      .on_3510 = TypeSet::any()});
const Definition& kBarrier = define({.api = "Reg::LocalMemBar",
                                     .mnemonic = "mem_bar",
                                     .summary = "orders UB accesses inside a vector function",
                                     .unit = Unit::vf_control,
                                     .on_3510 = TypeSet::any()});
const Definition kPrint{
    .api = "printf", .mnemonic = "print", .unit = Unit::vf_control, .on_3510 = TypeSet::any()};
const Definition kScalarLoad{.api = "a scalar load", .mnemonic = "sld", .unit = Unit::vf_control};
const Definition kScalarStore{.api = "a scalar store", .mnemonic = "sst", .unit = Unit::vf_control};

constexpr int kLoopLevels = 4;
constexpr std::uint64_t kOutputBytes = 2048;

const Constraint& kInsideFunction = constrain({.calls = "Reg:: calls",
                                               .rule = "A register call stands inside a vector function",
                                               .kind = Kind::unsupported,
                                               .breach = Breach::stop,
                                               .only_on = Arch::dav_3510});
const Constraint& kOwnRegisters =
    constrain({.calls = "Reg::RegTensor, Reg::MaskReg",
               .rule = "A register keeps its value only within one vector function",
               .only_on = Arch::dav_3510});
const Constraint& kFourLoops = constrain({.calls = "asc_vf_call",
                                          .rule = "The loops of a vector function nest at most four deep",
                                          .kind = Kind::non_portable,
                                          .breach = Breach::warning,
                                          .only_on = Arch::dav_3510});
const Constraint& kPlainArguments = constrain({.calls = "asc_vf_call",
                                               .rule = "The arguments are pointers and numbers, not structs",
                                               .kind = Kind::non_portable,
                                               .breach = Breach::warning,
                                               .only_on = Arch::dav_3510});
[[maybe_unused]] const Constraint& kFreeFunction =
    constrain({.calls = "asc_vf_call",
               .rule = "The function is not a non-static member of a class",
               .breach = Breach::compile_error,
               .only_on = Arch::dav_3510});
[[maybe_unused]] const Constraint& kFourAxes =
    constrain({.calls = "Reg::CreateAddrReg",
               .rule = "An address register follows at most four loops",
               .breach = Breach::compile_error,
               .only_on = Arch::dav_3510});
const Constraint& kOutputFits = constrain(
    {.calls = "printf, asc_dump",
     .rule = "One vector function prints at most 2 KiB, with 32 bytes more for each printf and 72 for each"
             " dump",
     .kind = Kind::non_portable,
     .breach = Breach::warning,
     .only_on = Arch::dav_3510});

}  // namespace

// The frame is made odd, so that no variable is at distance 0, which stands for none.
VectorFunction::VectorFunction(VfCache& cache, VfRegisters& registers)
    : Instruction(kFunction, DType::none),

      draft_(cache),
      cache_(cache),
      registers_(registers),
      frame_(reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) | 1) {
  is_vector_function_ = depends_on_data_ = true;
}

VectorFunction::~VectorFunction() = default;

void VectorFunction::mark(LoopMark::Kind kind, std::uint32_t unroll, const void* caller) {
  const std::uint32_t next = draft_.size();
  std::vector<LoopMark>& marks = draft_.marks();
  // Trips that record nothing leave no marks, so an endless scalar loop cannot fill memory.
  if (kind == LoopMark::Kind::trip && marks.back().kind == kind && marks.back().op == next) return;
  if (marks.size() == kMaxOps)
    stop(Kind::limit, fmt::format("a vector function ran more than {} loop trips", kMaxOps));
  if (kind == LoopMark::Kind::end) open_loops_ >>= 1;
  if (kind == LoopMark::Kind::begin) {
    open_loops_ = open_loops_ << 1 | (unroll != VfLoop::kUnrollFully ? 1 : 0);
    if (open_loops_ >> kLoopLevels != 0 && open_loops_ % 2 != 0 &&
        std::popcount(open_loops_) == kLoopLevels + 1)
      breach(kFourLoops, "this loop is the fifth level in its vector function");
  }
  marks.emplace_back() = {kind, next, unroll, caller};
}

void VectorFunction::reserve_output(const char* api, std::uint64_t bytes) {
  const std::uint64_t before = std::exchange(output_bytes_, output_bytes_ + bytes);
  if (before > kOutputBytes || output_bytes_ <= kOutputBytes) return;
  breach(kOutputFits, fmt::format("{} brings this vector function's output to {} bytes, and on the chip what "
                                  "exceeds {} overwrites other UB",
                                  api, output_bytes_, kOutputBytes));
}

void VectorFunction::interrupt(Memory& memory, Mode mode, std::uint32_t offset, std::uint32_t bytes,
                               const void* caller) {
  if (!started_) started_ = std::make_unique<VfProgress>();
  execute_part(*this, draft_.so_far(), *started_, memory);
  memory.touch(mode, offset, bytes, draft_.size());
  RegisterOp& access = append(mode == Mode::read ? kScalarLoad : kScalarStore, caller);
  access.address = offset;
  access.extent = bytes;
  touched_.insert(touched_.end(), memory.touched.begin(), memory.touched.end());
}

void VectorFunction::seal() {
  // The timing of the others depends on more than their instructions.
  plan_ = draft_.finish(!indexed_ && !interrupted());
  writes_undefined_ = program().reads_unwritten;
  for (const VfBreach& known : program().breaches) note(known);
  for (const Range bytes : program().loaded) may_access(Mode::read, "its inputs", bytes);
  for (const Range bytes : program().stored) may_access(Mode::write, "its outputs", bytes);
}

void VectorFunction::execute(Memory& memory) const {
  started_ ? execute_rest(*this, *started_, memory) : execute_whole(*this, memory);
}

void VectorFunction::refine(std::vector<Touch>& touched) {
  fixed_accesses_ = plan_->calls && plan_->calls->fixed_accesses;
  if (!fixed_accesses_ || cache_.verifies()) {
    touched_.insert(touched_.end(), touched.begin(), touched.end());
    reg::trim_unused_loads(program(), touched_);
    if (fixed_accesses_ && !same_touches(touched_, plan_->calls->used))
      stop_for_stale("list of accesses of a vector function");
  }
  touched = fixed_accesses_ ? plan_->calls->joined : touched_;
  Instruction::refine(touched);
}

void Recorder::refuse(const Definition& definition, DType type) {
  require_supported(definition, issuer().state.arch, type);
  breach(kInsideFunction, fmt::format("{} was called outside a vector function", definition.api),
         "move it into a __simd_vf__ function or a __VEC_SCOPE__ block");
  __builtin_unreachable();
}

std::uint32_t Recorder::unwritten(const RegisterOp& op, std::uint64_t value) {
  if (value != 0) {
    breach(kOwnRegisters,
           fmt::format("{} reads a register that an earlier vector function wrote", op.definition->api),
           "store it to UB there and load it here, or make it again");
  }
  return 0;
}

Recorder& Recorder::at(const void* pointer, std::uint32_t bytes, std::uint32_t alignment,
                       const Register& variable) {
  VectorFunction& function = *issuer().recording;
  const Mode mode = op_.definition->unit == Unit::vf_store ? Mode::write : Mode::read;
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  op_.address = address - reinterpret_cast<std::uintptr_t>(issuer().state.ub) <= issuer().state.ub_bytes
                    ? static_cast<std::uint32_t>(address)
                    : ub_target(pointer, op_.definition->api);
  op_.ub_bytes = static_cast<std::uint16_t>(std::min<std::uint32_t>(bytes, UINT16_MAX));
  op_.extent = bytes;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only compared
  op_.variable = reinterpret_cast<const void*>(function.name_of(variable));
  function.indexed_ |= is_indexed(op_);
  // Only the start is checked here: which lanes are active shows when the instruction executes.
  check_ub({op_.definition->api, "a vector", mode}, UbRef::at(op_.address), {op_.address, op_.address},
           alignment);
  return *this;
}

void record_barrier(MemClass earlier, MemClass later, const void* caller) {
  if (in_vf() && Environment::current->editor != nullptr &&
      !Environment::current->editor->keep_barrier(caller))
    return;
  Recorder(kBarrier, DType::none, nullptr, caller).op().options =
      static_cast<std::uint16_t>(static_cast<int>(earlier) << 8 | static_cast<int>(later));
}

void record_print(const Register* shown, std::function<void(const Operands&)> print, const void* caller) {
  using Print = std::function<void(const Operands&)>;
  const RegisterKernel kernel = [](const RegisterOp& op, const Operands& operands) {
    if (!operands.ub.memory().rehearsal) (*static_cast<const Print*>(op.variable))(operands);
  };
  Recorder recorder(kPrint, DType::none, kernel, caller);
  if (shown != nullptr) recorder.use(*shown);
  recorder.op().variable =
      issuer().recording->prints_.emplace_back(std::make_unique<Print>(std::move(print))).get();
}

MemClass access_class(const RegisterOp& op) {
  if (op.definition->unit == Unit::vf_load) return MemClass::vec_load;
  if (op.definition->unit == Unit::vf_store) return MemClass::vec_store;
  if (op.definition == &kScalarLoad) return MemClass::scalar_load;
  return op.definition == &kScalarStore ? MemClass::scalar_store : MemClass{};
}

bool is_indexed(const RegisterOp& op) {
  const CostClass cost = op.definition->cost;
  return cost == CostClass::gather || cost == CostClass::scatter || cost == CostClass::gather_block;
}

bool is_barrier(const RegisterOp& op) { return op.definition == &kBarrier; }
MemClass barrier_earlier(const RegisterOp& op) { return static_cast<MemClass>(op.options >> 8); }
MemClass barrier_later(const RegisterOp& op) { return static_cast<MemClass>(op.options & 0xFF); }

const char* name(MemClass accesses) {
  switch (accesses) {
    case MemClass::vec_store: return "VEC_STORE";
    case MemClass::vec_load: return "VEC_LOAD";
    case MemClass::vec_all: return "VEC_ALL";
    case MemClass::scalar_store: return "SCALAR_STORE";
    case MemClass::scalar_load: return "SCALAR_LOAD";
    case MemClass::scalar_all: return "SCALAR_ALL";
  }
  return "";
}

bool in_vf() { return in_kernel() && Issuer::running->recording != nullptr; }

void report_struct_argument() {
  breach(kPlainArguments, "asc_vf_call is given a struct", "pass its members one by one");
}

VfScope::VfScope() {
  Issuer& core = issuer();
  if (!capabilities(core.state.arch).vector_registers) {
    stop(Kind::unsupported, "vector functions and Reg:: calls do not exist on dav-2201",
         "build for dav-3510, or use the calls that work on LocalTensor");
  }
  if (core.vf_depth++ == 0) core.begin_vf();
}

VfScope::~VfScope() {
  if (--Issuer::running->vf_depth == 0) Issuer::running->end_vf();
}

VfLoop::VfLoop(std::uint32_t unroll) : recording_(in_vf()), caller_(__builtin_return_address(0)) {
  if (!recording_) return;
  if (Environment::current->editor != nullptr) Environment::current->editor->beside_loop(caller_, false);
  Issuer::running->recording->mark(LoopMark::Kind::begin, unroll, caller_);
}

VfLoop::~VfLoop() {
  if (!recording_) return;
  Issuer::running->recording->mark(LoopMark::Kind::end);
  if (Environment::current->editor != nullptr) Environment::current->editor->beside_loop(caller_, true);
}

void VfLoop::trip() const {
  if (recording_) Issuer::running->recording->mark(LoopMark::Kind::trip);
}

}  // namespace ascsim::isa
