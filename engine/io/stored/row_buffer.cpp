#include "io/stored/row_buffer.h"

namespace kote::stored {

RowBuffer::RowBuffer(const std::vector<Type>& types) {
  if (types.empty()) fail("a row has at least one value");
  for (const Type& type : types) columns_.push_back({.type = type});
}

Columns RowBuffer::columns(size_t num_rows) const {
  if (num_rows > size_) fail("the buffer has only ", size_, " rows");
  Columns rows{.num_rows = num_rows};
  rows.vectors.reserve(columns_.size());
  for (const Column& column : columns_) {
    rows.vectors.push_back(Vector::flat(column.type, num_rows, column.values.buffer(),
                                        column.has_null ? column.mask.buffer() : Buffer(),
                                        column.type.is_string() ? column.text.owner() : nullptr));
  }
  return rows;
}

TablePtr RowBuffer::table(size_t num_rows) const {
  std::vector<Field> fields;
  fields.reserve(columns_.size());
  for (const Column& column : columns_) fields.push_back({"", column.type});
  return memory_table(std::move(fields), columns(num_rows));
}

std::shared_ptr<RowBuffer> RowBuffer::copy(size_t num_rows) const {
  std::vector<Type> types;
  types.reserve(columns_.size());
  for (const Column& column : columns_) types.push_back(column.type);
  auto other = std::make_shared<RowBuffer>(types);
  other->append(columns(num_rows));
  return other;
}

void RowBuffer::add(Column& column, const void* value) {
  const size_t width = column.type.width();
  char* place = column.values.extend(width);
  column.mask.push_back(value == nullptr ? 1 : 0);
  bytes_ += width;
  if (value == nullptr) {
    column.has_null = true;
    std::memset(place, 0, width);
  } else if (column.type.is_string()) {
    const StringRef kept = column.text.keep(load<StringRef>(value));
    std::memcpy(place, &kept, width);
    bytes_ += kept.is_inline() ? 0 : kept.size();
  } else {
    std::memcpy(place, value, width);
  }
}

void RowBuffer::append(const Columns& rows) {
  if (rows.num_rows == 0) return;
  if (rows.vectors.size() != columns_.size()) fail("expected ", columns_.size(), " columns");
  is_even_ = false;
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Vector& given = rows.vectors[i];
    if (given.type() != columns_[i].type)
      fail("expected ", columns_[i].type, ", not ", given.type());
    const Vector& values = given.stored();
    const size_t width = given.type().width();
    for (size_t row = 0; row < rows.num_rows; ++row) {
      const size_t own = given.is_constant() ? 0 : row;
      const size_t at = given.is_encoded() ? given.codes()[row] : own;
      const bool is_null = values.mask() != nullptr && values.mask()[at] != 0;
      add(columns_[i], is_null ? nullptr : values.data<char>() + (at * width));
    }
  }
  size_ += rows.num_rows;
  is_even_ = true;
}

void RowBuffer::append_encoded(std::string_view encoded) {
  const auto take = [&](size_t size) {
    if (size > encoded.size()) fail<SourceError>("a stored row is cut short");
    const char* start = encoded.data();
    encoded.remove_prefix(size);
    return start;
  };
  is_even_ = false;
  for (; !encoded.empty(); ++size_) {
    for (Column& column : columns_) {
      if (*take(1) == 0) {
        add(column, nullptr);
      } else if (column.type.is_string()) {
        const auto size = load<uint32_t>(take(sizeof(uint32_t)));
        const StringRef text({take(size), size});
        add(column, &text);
      } else {
        add(column, take(column.type.width()));
      }
    }
  }
  is_even_ = true;
}

void RowBuffer::encode(size_t row, std::string& encoded) const {
  if (row >= size_) fail("the buffer has only ", size_, " rows");
  for (const Column& column : columns_) {
    encoded.push_back(column.mask[row] == 0 ? '\1' : '\0');
    if (column.mask[row] != 0) continue;
    const size_t width = column.type.width();
    const char* value = column.values.data() + (row * width);
    if (!column.type.is_string()) {
      encoded.append(value, width);
      continue;
    }
    const auto text = load<StringRef>(value);
    const auto size = static_cast<uint32_t>(text.size());
    encoded.append(reinterpret_cast<const char*>(&size), sizeof(size)).append(text.view());
  }
}

}  // namespace kote::stored
