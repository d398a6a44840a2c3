#include "io/numpy_import.h"

#include "column/cpu.h"

namespace kote {
namespace {

/// NumPy takes any byte but zero for true; the engine needs 1.
Buffer as_flags(const Buffer& bytes, size_t size) {
  Buffer flags = Buffer::allocate(size);
  vectorized(
      [](const uint8_t* in, uint8_t* out, size_t count) {
        for (size_t i = 0; i < count; ++i) out[i] = in[i] != 0;
      },
      bytes.as(), flags.as(), size);
  return flags;
}

template <class RowOf>
Buffer copy_rows(Strided from, size_t width, size_t size, RowOf row_of) {
  Buffer copy = Buffer::allocate(size * width);
  visit_width(width, [&]<class T>(T) {
    const char* data = static_cast<const char*>(from.data);
    const ptrdiff_t stride = from.stride;
    T* __restrict out = copy.as<T>();
#pragma GCC unroll 4
    for (size_t i = 0; i < size; ++i) out[i] = load<T>(data + (row_of(i) * stride));
  });
  return copy;
}

class StridedArray final : public Array {
 public:
  StridedArray(Type type, size_t size, Strided values, std::optional<Strided> mask, Owner owner)
      : Array(type, size), values_(values), mask_(mask), owner_(std::move(owner)) {}

  Vector slice(size_t offset, size_t size) const override {
    return assemble(size, [&](Strided from, size_t width) {
      const bool is_contiguous =
          std::cmp_equal(from.stride, width) && reinterpret_cast<uintptr_t>(from.data) % width == 0;
      if (is_contiguous) return Buffer::borrow(from.data, owner_).advanced(offset * width);
      return copy_rows(from, width, size,
                       [offset](size_t i) { return static_cast<ptrdiff_t>(offset + i); });
    });
  }

  Vector take(std::span<const int64_t> rows) const override {
    return assemble(rows.size(), [&](Strided from, size_t width) {
      return copy_rows(from, width, rows.size(), [rows](size_t i) { return rows[i]; });
    });
  }

 private:
  template <class Read>
  Vector assemble(size_t size, Read read) const {
    Buffer values = read(values_, type().width());
    if (type().kind == Kind::kBool) values = as_flags(values, size);
    return Vector::flat(type(), size, std::move(values),
                        mask_ ? as_flags(read(*mask_, 1), size) : Buffer());
  }

  Strided values_;
  std::optional<Strided> mask_;
  Owner owner_;
};

}  // namespace

ArrayPtr strided_array(Type type, size_t size, Strided values, std::optional<Strided> mask,
                       Owner owner) {
  if (type.is_string() || (mask && type.has_sentinel())) fail("cannot read this array as ", type);
  return std::make_shared<StridedArray>(type, size, values, mask, std::move(owner));
}

}  // namespace kote
