#include "io/export.h"

#include <arrow/c/abi.h>

#include <array>
#include <numeric>

#include "column/gather.h"
#include "column/missing.h"
#include "io/bitmap.h"

namespace kote {
namespace {

/// Strings are visited in pieces that stay in cache once their dictionary is looked up.
template <class Visit>
void for_each_piece(const Vector& strings, RowRange rows, Visit visit) {
  constexpr size_t kPieceRows = 2048;
  for (size_t row = rows.begin; row < rows.end; row += kPieceRows) {
    visit(row, flatten(strings.slice(row, std::min(kPieceRows, rows.end - row))));
  }
}

size_t size_unless_masked(const Vector& strings, size_t row) {
  const bool is_masked = strings.mask() != nullptr && strings.mask()[row] != 0;
  return is_masked ? 0 : strings.data<StringRef>()[row].size();
}

ExportedColumn export_strings(const Vector& strings, Run& run) {
  const size_t size = strings.size();
  const size_t step = run.settings().morsel_rows;
  // Where each task's text starts.
  std::vector<size_t> starts(((size + step - 1) / step) + 1);
  const bool may_be_masked = (strings.is_encoded() ? strings.entries() : strings).mask() != nullptr;
  const Buffer mask = may_be_masked ? Buffer::allocate(size) : Buffer();
  run.parallel_for_rows(size, [&](RowRange rows) {
    size_t bytes = 0;
    for_each_piece(strings, rows, [&](size_t first, const Vector& piece) {
      for (size_t i = 0; i < piece.size(); ++i) bytes += size_unless_masked(piece, i);
      if (mask) flatten_into(mask_of(piece), mask.as() + first, nullptr);
    });
    starts[(rows.begin / step) + 1] = bytes;
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  ExportedColumn column{.type = strings.type(),
                        .size = size,
                        .values = Buffer::of<int64_t>(size + 1),
                        .text = Buffer::allocate(starts.back())};
  run.parallel_for_rows(size, [&](RowRange rows) {
    size_t offset = starts[rows.begin / step];
    const size_t end = starts[(rows.begin / step) + 1];
    for_each_piece(strings, rows, [&](size_t first, const Vector& piece) {
      const auto* values = piece.data<StringRef>();
      int64_t* offsets = column.values.as<int64_t>() + first;
      char* text = column.text.as<char>();
      size_t next = offset;
      for (size_t i = 0; i < piece.size(); ++i) {
        const size_t length = size_unless_masked(piece, i);
        offsets[i] = static_cast<int64_t>(next);
        // A copy of fixed size needs no call, but must not run into the next task's text.
        if (length <= StringRef::kInline && next + StringRef::kInline <= end) {
          std::memcpy(text + next, values[i].data(), StringRef::kInline);
        } else {
          std::memcpy(text + next, values[i].data(), length);
        }
        next += length;
      }
      offset = next;
    });
  });
  column.values.as<int64_t>()[size] = static_cast<int64_t>(starts.back());
  if (mask && std::memchr(mask.as(), 1, size) != nullptr) {
    column.mask = Buffer::allocate((size + 7) / 8);
    pack_inverted(mask.as(), size, column.mask.as());
  }
  return column;
}

ExportedColumn export_fixed(const Vector& vector, Run& run) {
  ExportedColumn column{.type = vector.type(), .size = vector.size()};
  const bool may_be_masked = (vector.is_encoded() ? vector.entries() : vector).mask() != nullptr;
  if (vector.is_flat() && vector.values_buffer().is_exclusive() &&
      (!may_be_masked || vector.mask_buffer().is_exclusive())) {
    column.values = vector.values_buffer();
    column.mask = vector.mask_buffer();
  } else {
    const size_t width = column.type.width();
    column.values = Buffer::allocate(column.size * width);
    if (may_be_masked) column.mask = Buffer::allocate(column.size);
    run.parallel_for_rows(column.size, [&](RowRange rows) {
      flatten_into(vector.slice(rows.begin, rows.size()), column.values.as() + (rows.begin * width),
                   may_be_masked ? column.mask.as() + rows.begin : nullptr);
    });
  }
  if (may_be_masked && std::memchr(column.mask.as(), 1, column.size) == nullptr) column.mask = {};
  return column;
}

}  // namespace

std::vector<ExportedColumn> export_columns(Columns columns, Run& run) {
  std::vector<ExportedColumn> exported;
  for (Vector& held : columns.vectors) {
    {
      const Vector vector = std::move(held);
      exported.push_back(vector.type().is_string() ? export_strings(vector, run)
                                                   : export_fixed(vector, run));
    }
    ExportedColumn& column = exported.back();
    for (Buffer* buffer : {&column.values, &column.mask, &column.text}) buffer->leave_budget();
  }
  return exported;
}

void describe_strings(const ExportedColumn& column, ArrowSchema& schema, ArrowArray& array) {
  struct Holder {
    ExportedColumn column;
    std::array<const void*, 3> buffers;
  };
  schema = {};
  schema.format = "U";
  schema.name = "";
  schema.flags = ARROW_FLAG_NULLABLE;
  schema.release = [](ArrowSchema* self) { self->release = nullptr; };

  auto* holder = new Holder{column, {column.mask.as(), column.values.as(), column.text.as()}};
  array = {};
  array.length = static_cast<int64_t>(column.size);
  array.null_count = column.mask ? -1 : 0;
  array.n_buffers = std::ssize(holder->buffers);
  array.buffers = holder->buffers.data();
  array.private_data = holder;
  array.release = [](ArrowArray* self) {
    delete static_cast<Holder*>(self->private_data);
    self->release = nullptr;
  };
}

}  // namespace kote
