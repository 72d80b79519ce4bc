// The calls of a Matmul object. On a cube core they run the engine, and on a vector core they send it jobs.
#include <fmt/core.h>

#include <deque>
#include <utility>

#include "models/isa/hand_over.h"
#include "models/isa/movement/data_copy.h"
#include "models/memory/gm_space.h"
#include "sim/library/matmul/blocks.h"
#include "sim/library/matmul/messages.h"
#include "sim/library/resources/resources.h"

namespace ascsim::api {

using matmul::Block, matmul::Client, matmul::Engine, matmul::Pass, matmul::Target;

struct MatmulObject::State {
  /// Results that are on their way to GM, and the answer that says when they are there.
  struct Coming {
    Block part;
    isa::GmRef place;
    std::uint64_t answer = 0;
  };
  struct Scratch {
    isa::GmRef place;
    std::uint64_t bytes = 0;
  };

  std::optional<std::size_t> number;  // among a client's objects
  Pass pass;
  std::vector<Block> blocks;  // of the pass that Iterate is in
  std::size_t next = 0;
  bool deferred = false;  // GetTensorC computes each block, since Iterate did not wait
  std::size_t fetched = 0;
  std::deque<Coming> coming;
  std::deque<std::uint64_t> unawaited;
  std::uint64_t shared_jobs = 0;
  std::map<const void*, Scratch> scratch;  // by what it is for
};

namespace {

using State = MatmulObject::State;

const Constraint& kIsSetUp = constrain({.calls = "Matmul",
                                        .rule = "Before it iterates, an object has a tiling whose blocks are "
                                                "whole fractals, and both of its matrices",
                                        .breach = Breach::stop});
const Constraint& kFourObjects = constrain({.calls = "REGIST_MATMUL_OBJ",
                                            .rule = "A kernel has at most four Matmul objects",
                                            .breach = Breach::stop});

struct Objects {
  std::deque<State> states;
};

/// How many jobs that both vector cores share the cube core has done, by object.
struct SharedJobs {
  std::uint64_t done[Client::kMostObjects] = {};
};

Engine& engine() { return isa::block_local<Engine>(); }
Client& client() { return isa::block_local<Client>(); }

/// One call of the object: it says whether this core has anything to do.
class Call {
 public:
  Call(const char* api, const State& state) : call_(api), runs_(isa::core().on_cube || state.number) {
    if (!runs_ && !isa::core().mix.is_mixed()) {
      stop(Kind::unsupported, fmt::format("{} needs a cube core, and this kernel starts none", api),
           "declare the kernel __cube__ or __mix__(1, 2)");
    }
  }
  explicit operator bool() const { return runs_; }

 private:
  isa::LibraryCall call_;
  bool runs_;
};

/// Does the work here, or has the cube core do it. With `answered`, returns the answer that says when it has.
template <class Work>
std::uint64_t run(const State& state, const Pass& pass, const std::optional<Block>& needs_room, bool answered,
                  Work work) {
  const auto job = [pass, needs_room, work,
                    is_served = state.number.has_value()](const MatmulTraits* traits) {
    Pass own = pass;
    own.problem.traits = traits;
    if (needs_room && is_served && !engine().has_room(own, *needs_room)) return false;
    isa::issuer().spend(active_chip().cube.matmul_call_cycles);
    work(own);
    return true;
  };
  if (state.number) return client().post(*state.number, job, answered);
  job(pass.problem.traits);
  return 0;
}

void await(const State& state, std::uint64_t answer) {
  if (state.number) client().await(*state.number, answer);
}

isa::GmRef scratch_for(State& state, const void* purpose, std::uint64_t bytes) {
  State::Scratch& scratch = state.scratch[purpose];
  if (scratch.bytes < bytes) scratch = {client().scratch(bytes), bytes};
  return scratch.place;
}

/// The cube core cannot read UB, so an operand there goes through GM. It has the shape of one core's part.
void stage(State& state, MatmulProblem& problem) {
  TCubeTiling& tiling = problem.tiling;
  const MatmulTraits& traits = *problem.traits;
  if (traits.c.position == AscendC::TPosition::GM) {
    problem.c_rows = tiling.M;
    if (problem.c_columns == 0) problem.c_columns = tiling.N;
  }
  const auto move = [&](MatmulTensor& tensor, std::uint64_t bytes) {
    if (!tensor.is_local || !tensor.local.in_ub()) return false;
    if (!state.number)
      stop(Kind::unsupported, "a Matmul object on the cube core alone cannot take an operand from UB");
    client().await_all();
    bytes =
        std::min<std::uint64_t>(round_up(bytes, kBlockBytes), tensor.local.buffer_end - tensor.local.offset);
    const isa::GmRef copy = scratch_for(state, &tensor, bytes);
    isa::data_copy(copy, tensor.local, DType::u8, bytes);
    tensor = {copy, tensor.transposed};
    return true;
  };
  // In UB, each row is whole data blocks.
  const auto move_matrix = [&](MatmulTensor& matrix, const MatmulTraits::Matrix& kind, bool is_b) {
    const bool k_inner = matrix.transposed == is_b || kind.format == CubeFormat::VECTOR;
    const std::uint64_t outer = is_b ? tiling.singleCoreN : tiling.singleCoreM;
    const std::uint64_t rows = k_inner ? outer : tiling.singleCoreK;
    const std::uint64_t columns =
        round_up(k_inner ? tiling.singleCoreK : outer, 8 * kBlockBytes / bits_of(kind.type));
    if (!move(matrix,
              round_up(rows, kind.format == CubeFormat::NZ ? 16 : 1) * columns * bits_of(kind.type) / 8))
      return;
    (is_b ? tiling.N : tiling.M) = static_cast<std::int32_t>(k_inner ? rows : columns);
    (is_b ? tiling.Kb : tiling.Ka) = static_cast<std::int32_t>(k_inner ? columns : rows);
  };
  move_matrix(problem.a, traits.a, false);
  move_matrix(problem.b, traits.b, true);
  const std::uint64_t scales = round_up(tiling.singleCoreK, matmul::Operand::kScaleDepth) / 32;
  move(problem.a_scales, round_up(tiling.singleCoreM, 16) * scales);
  move(problem.b_scales, round_up(tiling.singleCoreN, 16) * scales);
  move(problem.bias, std::uint64_t{size_of(traits.bias.type)} * tiling.singleCoreN);
}

std::uint64_t new_pass_number() {
  static std::uint64_t passes = 0;
  return ++passes;
}

void begin_pass(State& state, const MatmulProblem& problem, const char* api) {
  const TCubeTiling& tiling = problem.tiling;
  if (std::min({tiling.baseM, tiling.baseN, tiling.baseK}) < 1 || tiling.baseM % 16 != 0 ||
      tiling.baseN % 16 != 0 || std::min({tiling.singleCoreM, tiling.singleCoreN, tiling.singleCoreK}) < 0) {
    breach(
        kIsSetUp,
        fmt::format("{} has a part of {} by {} by {} and a block of {} by {} by {}", api, tiling.singleCoreM,
                    tiling.singleCoreN, tiling.singleCoreK, tiling.baseM, tiling.baseN, tiling.baseK),
        "give REGIST_MATMUL_OBJ or Init a tiling from GetTiling");
  }
  if (!problem.a.is_set || !problem.b.is_set)
    breach(kIsSetUp, fmt::format("{} comes before SetTensor{}", api, problem.a.is_set ? 'B' : 'A'));
  state.pass = {problem, new_pass_number(), &state, resources().tscm_bytes};
  if (state.number) state.pass.problem.sub_block = static_cast<std::uint8_t>(isa::core().sub_block());
  stage(state, state.pass.problem);
  state.blocks = matmul::blocks_of(problem, problem.traits->constants.cfg.isPartialOutput);
  state.next = state.fetched = 0;
  state.deferred = false;
  state.coming.clear();
}

bool passes_through_gm(const State& state, const MatmulTensor& place) {
  return state.number && place.is_local && place.local.in_ub();
}

std::uint64_t bytes_of(const MatmulProblem& problem, const Target& whole) {
  return whole.rows * whole.columns * size_of(problem.traits->c.type);
}

/// From where `part` stands alone in GM.
void fetch_to_ub(const MatmulProblem& problem, const Block& part, isa::GmRef from, const Target& to) {
  const Target stored = matmul::alone(problem, part, {});
  const std::uint64_t size = size_of(problem.traits->c.type);
  const bool is_nz = problem.traits->c.format == CubeFormat::NZ;
  const std::uint64_t width = std::max<std::uint64_t>(16, kBlockBytes / size);
  const std::uint64_t length = (is_nz ? stored.rows * width : stored.columns) * size;
  const std::uint64_t pitch = (is_nz ? to.rows * width : to.columns) * size;
  const isa::UbRef place = to.place.local + (is_nz ? to.column / width * pitch + to.row * width * size
                                                   : to.row * pitch + to.column * size);
  if (pitch == length) {
    isa::data_copy(place, from, DType::u8, bytes_of(problem, stored));
  } else {
    const isa::Bursts lines{static_cast<std::uint32_t>(is_nz ? stored.columns / width : stored.rows),
                            static_cast<std::uint32_t>(length / kBlockBytes), 0,
                            static_cast<std::int64_t>((pitch - length) / kBlockBytes)};
    isa::data_copy(place, from, DType::u8, lines);
  }
  for (const Pipe reader : {Pipe::v, Pipe::mte3, Pipe::s}) isa::hand_over(Pipe::mte2, reader);
}

Block own_part(const State& state, const Block& block) {
  return state.number ? matmul::own_part(state.pass.problem, block, isa::core().sub_block()) : block;
}

Target target_on_cube(const MatmulProblem& problem, const Block& block, const MatmulOutput& output,
                      bool is_served) {
  const MatmulPolicy policy = problem.traits->policy;
  if (is_served || (policy != MatmulPolicy::split_m && policy != MatmulPolicy::split_n))
    return matmul::target_of(problem, block, output);
  Target target = matmul::target_of(problem, matmul::own_part(problem, block, 0), output);
  target.halves = policy == MatmulPolicy::split_m ? 1 : 2;
  return target;
}

/// A sequential output has each block after the one before.
void compute_all(const Pass& pass, MatmulOutput output, bool is_served) {
  for (const Block& block : matmul::blocks_of(pass.problem, false)) {
    engine().compute(pass, block, false);
    engine().store(pass, block, target_on_cube(pass.problem, block, output, is_served));
    if (!output.sequential) continue;
    const std::uint64_t bytes = block.m.size() * block.n.size() * size_of(pass.problem.traits->c.type);
    output.place.gm = output.place.gm + static_cast<std::int64_t>(bytes);
    output.place.local = output.place.local + bytes;
  }
}

/// In the dual-master mode both kinds of core run the kernel, and meet around each product.
void meet(bool to_cube) {
  const isa::CoreState& core = isa::core();
  const int id = to_cube ? 0 : 1;
  const isa::Sync set =
      isa::Sync::cross_set(core.on_cube ? Pipe::fix : Pipe::mte3, isa::CrossCoreMode::both_kinds, id);
  isa::issue(core.on_cube == to_cube ? isa::Sync::cross_wait(Pipe::s, id) : set);
}

}  // namespace

State& MatmulObject::state(const char* api) {
  if (!isa::in_kernel()) stop(Kind::unsupported, fmt::format("{} was called from host code", api));
  std::deque<State>& states = isa::block_local<Objects>().states;
  // An object outside the kernel's function still points at the state of another block.
  if (std::ranges::none_of(states, [&](const State& each) { return &each == state_; }))
    state_ = &states.emplace_back();
  return *state_;
}

bool register_matmuls(bool on_cube_alone, std::initializer_list<MatmulObject*> arguments) {
  std::vector<MatmulObject*> objects(arguments);
  std::erase(objects, nullptr);
  if (on_cube_alone || !isa::core().mix.is_mixed() ||
      objects.front()->problem_.traits->constants.cfg.enableMixDualMaster)
    return false;
  if (objects.size() > Client::kMostObjects)
    breach(kFourObjects, fmt::format("REGIST_MATMUL_OBJ is given {} objects", objects.size()));
  if (isa::core().on_cube) {
    std::vector<const MatmulTraits*> traits(objects.size());
    std::ranges::transform(objects, traits.begin(),
                           [](const MatmulObject* each) { return each->problem_.traits; });
    matmul::serve(traits);
    return true;
  }
  client().connect();
  for (std::size_t number = 0; number < objects.size(); ++number)
    objects[number]->state("REGIST_MATMUL_OBJ").number = number;
  return false;
}

void MatmulObject::Init(const TCubeTiling* tiling, AscendC::TPipe* /*pipe*/) {
  const MatmulApiStaticTiling& constants = problem_.traits->constants;
  if (isa::GmSpace::contains(tiling))
    isa::access_gm(tiling, sizeof *tiling, Mode::read, isa::ScalarPath::pointer);
  problem_ = {.traits = problem_.traits,
              .tiling = tiling != nullptr ? *tiling : TCubeTiling{},
              .sub_block = problem_.sub_block};
  TCubeTiling& own = problem_.tiling;
#define ASCSIM_TAKE_CONSTANT(name) own.name = constants.name > 0 ? constants.name : own.name;
  ASCSIM_CUBE_TILING_FIELDS(ASCSIM_TAKE_CONSTANT)
#undef ASCSIM_TAKE_CONSTANT
  if (own.M == 0) SetOrgShape(own.singleCoreM, own.singleCoreN, own.singleCoreK);
  if (constants.cfg.intraBlockPartSum) stop(Kind::unsupported, "ascsim's Matmul lacks intraBlockPartSum");
  if (problem_.traits->a.type != problem_.traits->b.type &&
      bits_of(problem_.traits->a.type) != bits_of(problem_.traits->b.type))
    stop(Kind::unsupported, fmt::format("ascsim's Matmul lacks the antiquantisation of {} to {}",
                                        name(problem_.traits->b.type), name(problem_.traits->a.type)));
  state("Init").blocks.clear();
}

void MatmulObject::SetOrgShape(int m, int n, int ka, int kb, int kc) {
  TCubeTiling& tiling = problem_.tiling;
  std::tie(tiling.M, tiling.N, tiling.Ka, tiling.Kb, problem_.c_columns) = std::tuple(m, n, ka, kb, kc);
}

void MatmulObject::SetSingleShape(int m, int n, int k) {
  TCubeTiling& tiling = problem_.tiling;
  for (const auto& [field, value] :
       {std::pair(&tiling.singleCoreM, m), {&tiling.singleCoreN, n}, {&tiling.singleCoreK, k}}) {
    if (value != -1) *field = value;
  }
  state("SetSingleShape").blocks.clear();
}

void MatmulObject::set(MatmulTensor MatmulProblem::*which, const MatmulTensor& tensor) {
  problem_.*which = tensor;
  if (which == &MatmulProblem::a || which == &MatmulProblem::b) state("SetTensorA").blocks.clear();
}

bool MatmulObject::iterate(bool waits, bool adds, const MatmulTensor& sums) {
  State& own = state("Iterate");
  const Call call("Iterate", own);
  if (!call) return false;
  if (problem_.traits->constants.cfg.scheduleType == ScheduleType::OUTER_PRODUCT)
    stop(Kind::unsupported, "ascsim's Matmul lacks Iterate with ScheduleType::OUTER_PRODUCT",
         "use IterateAll");
  if (own.blocks.empty()) begin_pass(own, problem_, "Iterate");
  if (own.next == own.blocks.size()) {
    if (!own.deferred || own.fetched == own.blocks.size()) own.blocks.clear();
    return false;
  }
  const Block block = own.blocks[own.next++];
  if (waits || !own.number) {
    run(own, own.pass, adds ? std::nullopt : std::optional(block), false,
        [=](const Pass& pass) { engine().compute(pass, block, adds, sums); });
    return true;
  }
  if (std::exchange(own.deferred, true) || problem_.traits->c.position == AscendC::TPosition::GM) return true;
  // The cube core works ahead.
  const Target largest = matmul::alone(problem_, own.blocks.front(), {});
  const std::uint64_t each =
      std::max<std::uint64_t>(bytes_of(problem_, largest), std::uint64_t{size_of(problem_.traits->c.type)} *
                                                               problem_.tiling.baseM * problem_.tiling.baseN);
  client().await_all();
  isa::GmRef place = scratch_for(own, &own.coming, each * own.blocks.size());
  for (const Block& next : own.blocks) {
    const Block part = own_part(own, next);
    const Target target = matmul::alone(problem_, part, place);
    own.coming.push_back({part, place, run(own, own.pass, next, true, [=](const Pass& pass) {
                            engine().compute(pass, next, false);
                            engine().store(pass, part, target);
                          })});
    place = place + static_cast<std::int64_t>(each);
  }
  return true;
}

void MatmulObject::get_block(bool waits, const MatmulOutput& output, const MatmulTensor& copy_in_ub) {
  State& own = state("GetTensorC");
  const Call call("GetTensorC", own);
  if (!call) return;
  if (own.deferred ? own.fetched == own.blocks.size() : own.next == 0 || own.next > own.blocks.size())
    breach(kIsSetUp, "GetTensorC has no Iterate whose result it could fetch");
  if (!own.coming.empty() && passes_through_gm(own, output.place)) {
    const State::Coming next = own.coming.front();
    next_in_gm();
    return fetch_to_ub(problem_, next.part, next.place, matmul::alone(problem_, next.part, output.place));
  }
  const bool computes = own.deferred;
  const Block block = own.blocks[computes ? own.fetched++ : own.next - 1];
  const Block part = own_part(own, block);
  // These may have been set since Iterate.
  std::tie(own.pass.problem.word, own.pass.problem.has_word, own.pass.problem.words) =
      std::tie(problem_.word, problem_.has_word, problem_.words);
  const MatmulTensor& in_ub = passes_through_gm(own, output.place) ? output.place : copy_in_ub;
  std::vector<Target> targets;
  if (&in_ub == &copy_in_ub)
    targets.push_back(target_on_cube(problem_, part, output, own.number.has_value()));
  if (in_ub.is_set)
    targets.push_back(
        matmul::alone(problem_, part,
                      scratch_for(own, &own.fetched, bytes_of(problem_, matmul::alone(problem_, part, {})))));
  const std::uint64_t answer =
      run(own, own.pass, computes ? std::optional(block) : std::nullopt, true, [=](const Pass& pass) {
        if (computes) engine().compute(pass, block, false);
        for (const Target& target : targets) engine().store(pass, part, target);
      });
  waits || computes || in_ub.is_set ? await(own, answer) : own.unawaited.push_back(answer);
  if (in_ub.is_set)
    fetch_to_ub(problem_, part, targets.back().place.gm,
                matmul::target_of(problem_, part, {in_ub, 0, output.sequential}));
}

void* MatmulObject::next_in_gm() {
  State& own = state("GetTensorC");
  const Call call("GetTensorC", own);
  if (!call) return nullptr;
  if (own.coming.empty())
    breach(kIsSetUp, "GetTensorC finds no result that an Iterate<false> or an IterateNBatch has left in GM");
  const State::Coming next = own.coming.front();
  own.coming.pop_front();
  ++own.fetched;
  await(own, next.answer);
  return next.place.address;
}

void MatmulObject::iterate_all(bool waits, const MatmulOutput& output, bool is_fake) {
  State& own = state("IterateAll");
  const Call call("IterateAll", own);
  const MatmulTraits& traits = *problem_.traits;
  const bool meets = traits.constants.cfg.enableMixDualMaster && isa::core().mix.is_mixed();
  if (meets) meet(true);
  if (call && !is_fake) {
    begin_pass(own, problem_, "IterateAll");
    own.blocks.clear();
    const Block whole{{0, std::uint64_t(problem_.tiling.singleCoreM)},
                      {0, std::uint64_t(problem_.tiling.singleCoreN)}};
    const bool through_gm = passes_through_gm(own, output.place);
    Pass pass = own.pass;
    MatmulOutput stored = output;
    if (through_gm) {
      const Target alone = matmul::alone(problem_, whole, {});
      stored = {scratch_for(own, &own.fetched, bytes_of(problem_, alone))};
      pass.problem.c_columns = static_cast<std::int32_t>(alone.columns);
      pass.problem.c_rows = static_cast<std::int32_t>(alone.rows);
    }
    const bool is_served = own.number.has_value();
    const bool is_shared = is_served && traits.a.is_shared && traits.b.is_shared && !through_gm;
    const std::uint64_t turn = is_shared ? ++own.shared_jobs : 0;
    const std::size_t number = own.number.value_or(0);
    // Of two vector cores that share both matrices, the second only waits for the product of the first.
    const std::uint64_t answer =
        is_shared && isa::core().sub_block() == 1
            ? client().post(
                  number,
                  [=](const MatmulTraits*) { return isa::block_local<SharedJobs>().done[number] >= turn; },
                  true)
            : run(own, pass, Block{}, true, [=](const Pass& served) {
                compute_all(served, stored, is_served);
                if (is_shared) isa::block_local<SharedJobs>().done[number] = turn;
              });
    waits || through_gm ? await(own, answer) : own.unawaited.push_back(answer);
    if (through_gm)
      fetch_to_ub(problem_, whole, stored.place.gm, matmul::target_of(problem_, whole, {output.place}));
  }
  if (meets) meet(false);
}

void MatmulObject::iterate_batch(bool waits, const MatmulOutput& output, const MatmulBatch& batch,
                                 bool adds) {
  State& own = state("IterateBatch");
  const Call call("IterateBatch", own);
  if (!call) return;
  if (adds) stop(Kind::unsupported, "ascsim's Matmul lacks IterateBatch with enPartialSum");
  for (const MatmulTensor* operand : {&problem_.a, &problem_.b}) {
    if (operand->is_local && operand->local.in_ub())
      stop(Kind::unsupported, "ascsim's Matmul lacks IterateBatch with an operand in UB");
  }
  begin_pass(own, problem_, "IterateBatch");
  own.blocks.clear();
  const bool through_gm = passes_through_gm(own, output.place);
  const TCubeTiling& tiling = problem_.tiling;
  const std::uint64_t bytes =
      std::max(batch.a, batch.b) * bytes_of(problem_, matmul::alone(problem_,
                                                                    {{0, std::uint64_t(tiling.singleCoreM)},
                                                                     {0, std::uint64_t(tiling.singleCoreN)}},
                                                                    {}));
  const MatmulOutput stored =
      through_gm ? MatmulOutput{scratch_for(own, &own.fetched, bytes), 0, output.sequential} : output;
  std::uint64_t answer = 0;
  for (std::uint64_t loop = 0; loop < batch.loops; ++loop) {
    const std::vector<matmul::Member> members = matmul::members_of(own.pass.problem, stored, batch, loop);
    answer = run(own, own.pass, Block{}, true, [members](const Pass& pass) {
      for (matmul::Member member : members) {
        member.problem.traits = pass.problem.traits;
        compute_all({member.problem, new_pass_number(), pass.owner, pass.tscm_bytes}, member.output, true);
      }
    });
    own.coming.push_back({{}, members.front().output.place.gm, answer});
  }
  waits || through_gm ? await(own, answer) : own.unawaited.push_back(answer);
  if (!through_gm) return;
  isa::data_copy(output.place.local, stored.place.gm, DType::u8, bytes);
  for (const Pipe reader : {Pipe::v, Pipe::mte3, Pipe::s}) isa::hand_over(Pipe::mte2, reader);
}

void MatmulObject::WaitIterateAll() {
  State& own = state("WaitIterateAll");
  const isa::LibraryCall call("WaitIterateAll");
  if (own.unawaited.empty()) return;
  await(own, own.unawaited.front());
  own.unawaited.pop_front();
}

void MatmulObject::WaitIterateBatch() {
  const isa::LibraryCall call("WaitIterateBatch");
  WaitIterateAll();
}

void MatmulObject::End() {
  State& own = state("End");
  const Call call("End", own);
  own.blocks.clear();
  const void* const owner = &own;
  const auto job = [owner](const MatmulTraits* /*traits*/) { return engine().end(owner), true; };
  if (own.number) return void(client().post(*own.number, job, false));
  if (call) job(nullptr);
}

}  // namespace ascsim::api
