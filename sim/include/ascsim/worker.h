// What the program that `ascsim load` generates calls. It launches kernels for the Python package.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>

namespace ascsim::worker {

using Function = void (*)();
/// Each points to the bytes of one argument, suitably aligned.
using Arguments = std::uint8_t* const*;

struct Entry {
  template <class... Parameters>
  Entry(void (*kernel)(Parameters...))  // NOLINT(google-explicit-constructor)
      : function(reinterpret_cast<Function>(kernel)), call([](Function own, Arguments arguments) {
          apply(reinterpret_cast<void (*)(Parameters...)>(own), arguments,
                std::index_sequence_for<Parameters...>());
        }) {}

  Function function;
  void (*call)(Function function, Arguments arguments);

 private:
  template <class... Parameters, std::size_t... Index>
  static void apply(void (*kernel)(Parameters...), [[maybe_unused]] Arguments arguments,
                    std::index_sequence<Index...> /*indices*/) {
    kernel(*reinterpret_cast<std::remove_reference_t<Parameters>*>(arguments[Index])...);
  }
};

/// The first entry is no kernel: it has a pointer parameter, named after its dtype, for each type of number
/// that is a class.
int serve(int argc, char** argv, std::initializer_list<Entry> entries);

}  // namespace ascsim::worker
