#include "expr/sql/rows.h"

#include "column/gather.h"
#include "column/missing.h"

namespace kote::sql {
namespace {

Buffer nulls_in_any(Arguments arguments) {
  Buffer nulls;
  for (const Vector& argument : arguments) {
    if (argument.mask() == nullptr) continue;
    nulls = merge_masks(nulls, flatten(argument).mask_buffer(), argument.size());
  }
  return nulls;
}

}  // namespace

RowWriter::RowWriter(const Type& type, size_t size, Buffer nulls)
    : type_(type),
      size_(size),
      width_(type.width()),
      values_(Buffer::zeroed(size * width_)),
      given_nulls_(std::move(nulls)) {}

RowWriter::RowWriter(const Type& type, Arguments arguments)
    : RowWriter(type, arguments.front().size(), nulls_in_any(arguments)) {}

RowWriter::~RowWriter() = default;

void RowWriter::put(size_t row, Wide value) {
  switch (width_) {
    case 1: return put(row, static_cast<uint8_t>(value));
    case 2: return put(row, static_cast<uint16_t>(value));
    case 4: return put(row, static_cast<uint32_t>(value));
    case 8: return put(row, static_cast<uint64_t>(value));
    default: values_.as<StringRef>()[row] = pack_wide(value, arena_);
  }
}

void RowWriter::put(size_t row, std::string_view text) {
  if (!type_.is_string()) wrong_width();
  check_string_size(text.size());
  values_.as<StringRef>()[row] = arena_.keep(StringRef(text));
}

void RowWriter::put(size_t row, const Interval& interval) {
  if (!type_.is_string()) wrong_width();
  values_.as<StringRef>()[row] = pack_interval(interval, arena_);
}

void RowWriter::put_null(size_t row) {
  if (!own_nulls_) {
    own_nulls_ = given_nulls_ ? Buffer::copy_of(given_nulls_.as(), size_) : Buffer::zeroed(size_);
  }
  own_nulls_.as()[row] = 1;
}

Vector RowWriter::finish() {
  return Vector::flat(type_, size_, std::move(values_), own_nulls_ ? own_nulls_ : given_nulls_,
                      type_.is_string() ? arena_.owner() : nullptr);
}

void RowWriter::wrong_width() const { fail("a SQL kernel cannot write ", type_); }

}  // namespace kote::sql
