// ReduceSum, ReduceMax and ReduceMin of a whole tensor.
#include <cstring>

#include "ascsim/api/reduce.h"
#include "models/isa/hand_over.h"
#include "models/isa/rearrange/elements.h"
#include "models/isa/reduction/whole_tensor.h"

namespace ascsim::api {

void reduce_tensor(const isa::TensorReductionArgs& args) {
  auto [instruction, leaves_sum_in_accumulator] = isa::make_reduction(args);
  if (!leaves_sum_in_accumulator) return isa::issue_unless_empty(std::move(instruction));

  // The scalar unit stores this sum, so the call spans pipes and brings its own events.
  const isa::LibraryCall call("ReduceSum");
  isa::issue(std::move(instruction));
  isa::hand_over(Pipe::v, Pipe::s);
  const std::uint64_t sum = isa::vector_results().accumulator;
  const std::uint32_t size = size_of(args.type);
  std::memcpy(isa::access_ub(args.dst, size, Mode::write), &sum, size);
  isa::hand_over(Pipe::s, Pipe::v);
  isa::hand_over(Pipe::s, Pipe::mte3);
}

}  // namespace ascsim::api
