// The blocks of a result, their order, and where each goes.
#pragma once

#include "sim/library/matmul/engine.h"

namespace ascsim::api::matmul {

/// In the order of Iterate. With `by_steps`, each step along k is a block of its own.
std::vector<Block> blocks_of(const MatmulProblem& problem, bool by_steps);

/// The part of a block that this vector core gets, under a policy that splits it.
Block own_part(const MatmulProblem& problem, Block block, std::uint32_t sub_block);

/// The rows and columns that `part` takes if it stands alone at `place`.
Target alone(const MatmulProblem& problem, const Block& part, const MatmulTensor& place);
/// Its place in the whole result, unless the output is sequential.
Target target_of(const MatmulProblem& problem, const Block& part, const MatmulOutput& output);

/// One product of a batch.
struct Member {
  MatmulProblem problem;
  MatmulOutput output;
};
/// The products of the n-th loop of a batch.
std::vector<Member> members_of(const MatmulProblem& problem, const MatmulOutput& output,
                               const MatmulBatch& batch, std::uint64_t loop);

}  // namespace ascsim::api::matmul
