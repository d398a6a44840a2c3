#include "io/packed_text.h"

#include <arrow/c/abi.h>

#include <array>

#include "column/gather.h"
#include "column/missing.h"
#include "io/bitmap.h"

namespace kote {
namespace {

/// Calls `visit(string, length)` for each row. A masked one has no length.
template <class Visit>
void for_each_string(const Vector& part, Visit visit) {
  const auto* strings = part.stored().data<StringRef>();
  const uint8_t* mask = part.stored().mask();
  const auto visit_rows = [&](auto entry_of) {
    const size_t size = part.size();
    for (size_t row = 0; row < size; ++row) {
      const size_t entry = entry_of(row);
      visit(strings[entry], mask != nullptr ? strings[entry].size() & (mask[entry] - size_t{1})
                                            : strings[entry].size());
    }
  };
  if (part.is_encoded())
    return visit_rows([codes = part.codes()](size_t row) { return codes[row]; });
  visit_rows([step = size_t{part.is_flat()}](size_t row) { return row * step; });
}

}  // namespace

PackedText pack_text(std::span<const Vector> parts) {
  size_t size = 0;
  size_t text_bytes = 0;
  bool may_be_masked = false;
  for (const Vector& part : parts) {
    size += part.size();
    may_be_masked |= part.stored().mask() != nullptr;
    for_each_string(part, [&](const StringRef&, size_t length) { text_bytes += length; });
  }
  const size_t offset_bytes = (size + 1) * sizeof(int64_t);
  const size_t validity_bytes = may_be_masked ? ((size / 64) + 1) * sizeof(uint64_t) : 0;
  const Buffer memory = Buffer::allocate(offset_bytes + validity_bytes + text_bytes);
  auto* offsets = memory.as<int64_t>();
  uint8_t* validity = memory.as() + offset_bytes;
  char* const text = memory.as<char>() + offset_bytes + validity_bytes;

  int64_t* next_offset = offsets;
  char* next = text;
  for (const Vector& part : parts) {
    for_each_string(part, [&](const StringRef& string, size_t length) {
      *next_offset++ = next - text;
      // Short copies of a fixed size need no call. They may run into the buffer's padding.
      const char* from = string.data();
      std::memcpy(next, from, StringRef::kInline);
      if (length > 2 * StringRef::kInline) {
        std::memcpy(next, from, length);
      } else if (length > StringRef::kInline) {
        std::memcpy(next + length - StringRef::kInline, from + length - StringRef::kInline,
                    StringRef::kInline);
      }
      next += length;
    });
  }
  *next_offset = next - text;
  if (!may_be_masked) return {size, memory, nullptr, offsets, text};

  const Buffer mask = Buffer::allocate(size);
  for (size_t row = 0; const Vector& part : parts) {
    const Vector flags = mask_of(part.stored());
    const bool needs_codes = part.is_encoded() && flags.is_flat();
    flatten_into(needs_codes ? part.with_entries(std::make_shared<const Vector>(flags))
                             : flags.slice(0, part.size()),
                 mask.as() + row, nullptr);
    row += part.size();
  }
  pack_bits(mask.as(), size, true, validity);
  return {size, memory, any_flag(mask.as(), size) ? validity : nullptr, offsets, text};
}

void PackedText::describe(ArrowSchema& schema, ArrowArray& array) const {
  struct Holder {
    Buffer memory;
    std::array<const void*, 3> buffers;
  };
  schema = {};
  schema.format = "U";
  schema.name = "";
  schema.flags = ARROW_FLAG_NULLABLE;
  schema.release = [](ArrowSchema* self) { self->release = nullptr; };

  auto* holder = new Holder{memory, {validity, offsets, text}};
  array = {};
  array.length = static_cast<int64_t>(size);
  array.null_count = validity != nullptr ? -1 : 0;
  array.n_buffers = std::ssize(holder->buffers);
  array.buffers = holder->buffers.data();
  array.private_data = holder;
  array.release = [](ArrowArray* self) {
    delete static_cast<Holder*>(self->private_data);
    self->release = nullptr;
  };
}

}  // namespace kote
