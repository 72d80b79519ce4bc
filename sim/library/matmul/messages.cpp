#include "sim/library/matmul/messages.h"

#include <fmt/core.h>

#include <deque>
#include <map>
#include <utility>

#include "models/isa/tickets.h"
#include "models/memory/gm_space.h"
#include "sim/library/resources/resources.h"

namespace ascsim::api::matmul {
namespace {

using isa::CrossCoreMode, isa::Sync;

struct Message {
  std::size_t object = 0;
  Job job;  // empty for the last of a block
  bool answered = false;
  Site site = 0;
  const char* api = "";
};

/// By the block of the vector core. A flag tells the cube core of each message, so none is read too early.
std::map<std::uint32_t, std::deque<Message>>& mailboxes() {
  static auto& all = *new std::map<std::uint32_t, std::deque<Message>>;
  return all;
}

void send(Message message) {
  isa::issuer().spend(active_chip().cube.message_cycles / 2);
  mailboxes()[isa::core().block_index].push_back(std::move(message));
  isa::issue(Sync::cross_set(Pipe::mte3, CrossCoreMode::message, 0));
}

/// Returns whether it could.
bool obey(const Message& message, const std::vector<const MatmulTraits*>& objects, std::uint32_t sub_block) {
  isa::Issuer& core = isa::issuer();
  const isa::LibraryCall call(message.api);
  core.lent_site = message.site;
  const bool done = message.job(message.object < objects.size() ? objects[message.object] : nullptr);
  if (done && message.answered) {
    // FIX has waited for all that a result needed, but the last job may have had none.
    if (message.object >= objects.size()) isa::block_local<isa::Tickets>().hand_over(Pipe::mte1, Pipe::fix);
    isa::issue(Sync::cross_set(Pipe::fix, CrossCoreMode::message,
                               static_cast<int>(sub_block * isa::kCrossCoreIds + message.object)));
  }
  core.lent_site = 0;
  return done;
}

}  // namespace

void serve(const std::vector<const MatmulTraits*>& objects) {
  const std::uint32_t clients = isa::core().mix.vectors;
  std::deque<Message> received[2];
  for (std::uint32_t ended = 0; ended < clients;) {
    {
      const isa::LibraryCall call("REGIST_MATMUL_OBJ");
      isa::issue(Sync::cross_wait(Pipe::s, 0, CrossCoreMode::message));
    }
    isa::issuer().spend(active_chip().cube.message_cycles / 2);
    const std::uint32_t sender = isa::issuer().last_sender();
    std::deque<Message>& mailbox = mailboxes()[sender];
    received[sender % clients].push_back(std::move(mailbox.front()));
    mailbox.pop_front();
    for (bool progress = true; std::exchange(progress, false);) {
      for (std::uint32_t client = 0; client < clients; ++client) {
        for (std::deque<Message>& next = received[client]; !next.empty(); next.pop_front(), progress = true) {
          if (next.front().job && !obey(next.front(), objects, client)) break;
          ended += next.front().job ? 0 : 1;
        }
      }
    }
  }
  for (std::uint32_t client = 0; client < clients; ++client)
    mailboxes().erase(isa::core().block_index * clients + client);
}

void Client::connect() {
  if (std::exchange(connected_, true)) return;
  mailboxes()[isa::core().block_index].clear();
  isa::issuer().relay = [](std::unique_ptr<isa::Instruction> copy) {
    const isa::LibraryCall call(copy->definition().api);
    const auto job = [held =
                          std::make_shared<decltype(copy)>(std::move(copy))](const MatmulTraits* /*traits*/) {
      isa::Tickets& tickets = isa::block_local<isa::Tickets>();
      tickets.hand_over(Pipe::mte1, Pipe::mte2);
      isa::issue(std::move(*held));
      tickets.hand_over(Pipe::mte2, Pipe::mte1);
      return true;
    };
    isa::block_local<Client>().post(kOwn, job, false);
  };
}

Client::~Client() {
  if (connected_ && !isa::issuer().dropping) {
    const isa::LibraryCall call("REGIST_MATMUL_OBJ");
    if (!scratch_.empty()) {
      await_all();
      isa::issue(Sync::barrier_all());
    }
    send({});
  }
  for (void* const bytes : scratch_) isa::GmSpace::current().release_after_launch(bytes);
}

std::uint64_t Client::post(std::size_t object, Job job, bool answered) {
  send({object, std::move(job), answered, current_site(), isa::issuer().library_call});
  has_unanswered_ = true;
  return answered ? ++asked_[object] : 0;
}

void Client::await(std::size_t object, std::uint64_t answer) {
  for (; answered_[object] < answer; ++answered_[object])
    isa::issue(Sync::cross_wait(Pipe::s, static_cast<int>(object), CrossCoreMode::message));
}

void Client::await_all() {
  if (!has_unanswered_) return;
  await(kOwn, post(
                  kOwn, [](const MatmulTraits* /*traits*/) { return true; }, true));
  has_unanswered_ = false;
}

isa::GmRef Client::scratch(std::uint64_t bytes) {
  void* const made = isa::GmSpace::current().allocate(bytes);
  if (made == nullptr)
    stop(Kind::limit,
         fmt::format("GM has no room for the {} bytes that Matmul passes between the cores", bytes));
  return {scratch_.emplace_back(made)};
}

void await_server(const char* api) {
  if (isa::issuer().relay == nullptr) return;
  const isa::LibraryCall call(api);
  isa::block_local<Client>().await_all();
}

}  // namespace ascsim::api::matmul
