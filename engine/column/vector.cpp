#include "column/vector.h"

#include "column/cpu.h"
#include "column/text_arena.h"

namespace kote {

Vector::Vector() noexcept = default;
Vector::Vector(const Vector& other) = default;
Vector::Vector(Vector&& other) noexcept = default;
Vector& Vector::operator=(const Vector& other) = default;
Vector& Vector::operator=(Vector&& other) noexcept = default;
Vector::~Vector() = default;

Vector Vector::constant_text(std::string_view text) {
  TextArena arena;
  Vector result = constant(kTextType, arena.keep(StringRef(text)));
  result.referent_ = arena.owner();
  return result;
}

Vector Vector::missing(Type type, size_t size) {
  Vector result = visit_type(type, [&]<class T>(T) {
    return constant(type, type.has_sentinel() ? sentinel<T>() : T{}, size);
  });
  if (!type.has_sentinel()) result.mask_ = Buffer::copy_of("\1", 1);
  return result;
}

Vector Vector::sequence(int64_t first, size_t size) {
  Vector result = allocate(kInt64Type, size);
  vectorized(
      [](int64_t* out, int64_t start, size_t count) {
        for (size_t i = 0; i < count; ++i) out[i] = start + static_cast<int64_t>(i);
      },
      result.data<int64_t>(), first, size);
  return result;
}

Vector Vector::slice(size_t offset, size_t size) const {
  if (is_constant()) return with_rows(size, values_, mask_);
  return with_rows(size, values_.advanced(offset * stored_width()),
                   mask_ ? mask_.advanced(offset) : Buffer());
}

Vector Vector::repeat(size_t row, size_t size) const {
  if (is_encoded()) return entries().repeat(codes()[row], size);
  Vector result = slice(row, size);
  result.encoding_ = Encoding::kConstant;
  if (result.mask_ && result.mask()[0] == 0) result.mask_ = {};
  return result;
}

bool Vector::is_missing(size_t row) const {
  if (is_encoded()) return entries().is_missing(codes()[row]);
  if (is_constant()) row = 0;
  if (!type_.has_sentinel()) return mask_ && mask()[row] != 0;
  return visit_fixed(type_, [&]<class T>(T) { return is_sentinel(data<T>()[row]); });
}

size_t Vector::row_bytes() const {
  return is_constant() ? 0 : size_ * (stored_width() + (mask_ ? 1 : 0));
}

}  // namespace kote
