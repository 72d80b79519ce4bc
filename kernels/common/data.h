// Where the programs' inputs come from, and what becomes of their result.
#pragma once

#include <optional>

#include "acl/acl.h"
#include "arguments.h"
#include "npy.h"

namespace demo {

/// A float holds every value of the four types exactly.
inline float get(const Array& array, int64_t index) {
  const void* data = array.bytes.data();
  switch (array.type) {
    case Type::f32: return static_cast<const float*>(data)[index];
    case Type::f16: return aclFloat16ToFloat(static_cast<const aclFloat16*>(data)[index]);
    case Type::i8: return static_cast<const int8_t*>(data)[index];
    default: return array.bytes[index];
  }
}

/// Rounds to half, or wraps around to 8 bits, as NumPy's arithmetic does.
inline void set(Array& array, int64_t index, float value) {
  void* data = array.bytes.data();
  switch (array.type) {
    case Type::f32: static_cast<float*>(data)[index] = value; break;
    case Type::f16: static_cast<aclFloat16*>(data)[index] = aclFloatToFloat16(value); break;
    default: array.bytes[index] = static_cast<uint8_t>(static_cast<int32_t>(value));
  }
}

/// Integers over their whole range, or numbers from -2 to 2.
inline Array random_array(Type type, const Shape& shape, uint64_t& state) {
  Array array(type, shape);
  for (int64_t i = 0; i < array.count; ++i) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    set(array, i,
        info(type).size == 1 ? static_cast<float>(state >> 56)
                             : static_cast<float>(state >> 40) * 0x1p-22F - 2);
  }
  return array;
}

/// Reads the options `names`, each a .npy file or a shape to fill from --seed. Their one type is --dtype if
/// that is given, else the files', else float.
inline std::vector<Array> read_inputs(const Arguments& arguments, const std::vector<const char*>& names,
                                      const std::vector<const char*>& types) {
  if (!arguments.text("--output").empty() && !arguments.names_npy_file("--output")) {
    throw UsageError("--output must name a .npy file");
  }
  std::optional<Type> type;
  if (!arguments.text("--dtype").empty()) type = static_cast<Type>(arguments.choice("--dtype", types));
  std::vector<Array> inputs(names.size(), Array(Type::f32, {}));
  for (size_t i = 0; i < names.size(); ++i) {
    if (!arguments.names_npy_file(names[i])) continue;
    inputs[i] = load_npy(arguments.text(names[i]));
    const std::string holds = arguments.text(names[i]) + " holds " + info(inputs[i].type).name;
    if (static_cast<size_t>(inputs[i].type) >= types.size())
      throw UsageError(holds + ", which this kernel does not take");
    if (type && *type != inputs[i].type)
      throw UsageError(holds + ", but the run's dtype is " + info(*type).name);
    type = inputs[i].type;
  }
  uint64_t state = arguments.number("--seed", 0, UINT32_MAX);
  for (size_t i = 0; i < names.size(); ++i) {
    if (arguments.names_npy_file(names[i])) continue;
    inputs[i] = random_array(type.value_or(Type::f32), arguments.shape(names[i]), state);
  }
  return inputs;
}

/// Writes --output and compares exactly. Returns the exit status.
inline int deliver(const Arguments& arguments, const Array& result, const Array& reference) {
  if (!arguments.text("--output").empty()) save_npy(arguments.text("--output"), result);
  long long wrong = 0;
  long long first = 0;
  for (int64_t i = 0; i < result.count; ++i) {
    const float got = get(result, i);
    const float wanted = get(reference, i);
    const bool both_nan = got != got && wanted != wanted;
    if (got != wanted && !both_nan && wrong++ == 0) first = i;
  }
  const long long count = result.count;
  if (wrong == 0) {
    std::printf("result: all %lld values match the host reference\n", count);
    return 0;
  }
  std::printf("result: MISMATCH, %lld of %lld values are wrong; the first, at %lld, is %g and should be %g\n",
              wrong, count, first, get(result, first), get(reference, first));
  return 1;
}

}  // namespace demo
