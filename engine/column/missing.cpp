#include "column/missing.h"

#include "column/cpu.h"

namespace kote {

size_t count_flags(const uint8_t* flags, size_t size) {
  return vectorized(
      [](const uint8_t* in, size_t count) {
        constexpr size_t kBlock = size_t{1} << 15;  // Sums this short fit in 16 bits.
        size_t total = 0;
        for (size_t start = 0; start < count; start += kBlock) {
          uint16_t sum = 0;
          const size_t end = std::min(count, start + kBlock);
          for (size_t i = start; i < end; ++i) sum += in[i];
          total += sum;
        }
        return total;
      },
      flags, size);
}

Buffer missing_flags(const Vector& values) {
  const size_t size = values.size();
  if (!values.type().has_sentinel()) {
    const bool is_any = values.mask() != nullptr && any_flag(values.mask(), size);
    return is_any ? values.mask_buffer() : Buffer();
  }
  return visit_fixed(values.type(), [&]<class T>(T) {
    const bool is_any = vectorized(
        [](const T* in, size_t count) {
          // As wide as the values, so that the loop needs no narrowing.
          std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t> found = 0;
          // This is often the first read of the memory, which is faster in four places at once.
          const size_t quarter = count / 4;
          for (size_t i = 0; i < quarter; ++i) {
            for (size_t part = 0; part < 4; ++part)
              found |= is_sentinel(in[(part * quarter) + i]) ? 1 : 0;
          }
          for (size_t i = 4 * quarter; i < count; ++i) found |= is_sentinel(in[i]) ? 1 : 0;
          return found != 0;
        },
        values.data<T>(), size);
    if (!is_any) return Buffer();
    Buffer flags = Buffer::allocate(size);
    vectorized(
        [](const T* in, uint8_t* out, size_t count) {
          for (size_t i = 0; i < count; ++i) out[i] = is_sentinel(in[i]);
        },
        values.data<T>(), flags.as(), size);
    return flags;
  });
}

Buffer present_flags(const Vector& values) {
  Buffer present = Buffer::allocate(values.size());
  if (const Buffer missing = missing_flags(values)) {
    vectorized(
        [](const uint8_t* in, uint8_t* out, size_t size) {
          for (size_t i = 0; i < size; ++i) out[i] = in[i] ^ 1;
        },
        missing.as(), present.as(), values.size());
  } else {
    std::memset(present.as(), 1, values.size());
  }
  return present;
}

Buffer true_flags(const Vector& booleans) {
  if (booleans.mask() == nullptr) return booleans.values_buffer();
  Buffer flags = Buffer::allocate(booleans.size());
  vectorized(
      [](const uint8_t* values, const uint8_t* mask, uint8_t* out, size_t size) {
        for (size_t i = 0; i < size; ++i) out[i] = values[i] & (mask[i] ^ 1);
      },
      booleans.data<uint8_t>(), booleans.mask(), flags.as(), booleans.size());
  return flags;
}

Vector mask_of(const Vector& values) {
  if (values.mask() != nullptr && values.is_flat()) {
    return Vector::flat(kBoolType, values.size(), values.mask_buffer());
  }
  return Vector::constant<uint8_t>(kBoolType, values.mask() != nullptr ? 1 : 0, values.size());
}

Buffer merge_masks(const Buffer& a, const Buffer& b, size_t size) {
  if (!a || !b || a.as() == b.as()) return a ? a : b;
  Buffer merged = Buffer::allocate(size);
  vectorized(
      [](const uint8_t* left, const uint8_t* right, uint8_t* out, size_t count) {
        for (size_t i = 0; i < count; ++i) out[i] = left[i] | right[i];
      },
      a.as(), b.as(), merged.as(), size);
  return merged;
}

Vector mark_missing(const Vector& values, const Buffer& flags) {
  if (!flags) return values;
  if (!values.type().has_sentinel()) {
    return values.with_mask(merge_masks(values.mask_buffer(), flags, values.size()));
  }
  Vector marked = Vector::allocate(values.type(), values.size());
  visit_fixed(values.type(), [&]<class T>(T) {
    vectorized(
        [](const T* in, const uint8_t* missing, T* out, size_t size) {
          for (size_t i = 0; i < size; ++i) {
            const T value = in[i];
            out[i] = missing[i] != 0 ? sentinel<T>() : value;
          }
        },
        values.data<T>(), flags.as(), marked.data<T>(), values.size());
  });
  return marked;
}

}  // namespace kote
