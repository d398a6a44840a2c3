#include "column/order_word.h"

#include "column/cpu.h"

namespace kote {

Buffer order_words(const Vector& values) {
  Buffer words = Buffer::of<uint64_t>(values.size());
  visit_fixed(values.type(), [&]<class T>(T) {
    vectorized(
        [](const T* in, uint64_t* __restrict out, size_t size) {
          for (size_t i = 0; i < size; ++i) out[i] = order_word(in[i]);
        },
        values.data<T>(), words.as<uint64_t>(), values.size());
  });
  return words;
}

Vector from_order_words(const Buffer& words, size_t size, Type type) {
  Vector values = Vector::allocate(type, size);
  for (size_t i = 0; i < size; ++i) {
    uint64_t bits = words.as<uint64_t>()[i] ^ (type.kind == Kind::kUInt64 ? 0 : kTopBit);
    if (type.is_float() && bits >= kTopBit) bits ^= kTopBit - 1;
    values.data<uint64_t>()[i] = bits;
  }
  return values;
}

}  // namespace kote
