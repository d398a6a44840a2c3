#include "io/sql_arrow/arrow_chunk.h"

#include <deque>

#include "column/concat.h"
#include "column/gather.h"
#include "column/missing.h"
#include "expr/sql/casts/casts.h"
#include "expr/sql/interval.h"
#include "expr/sql/packed_nested.h"
#include "io/arrow_held.h"
#include "io/bitmap.h"

namespace kote::sql {
namespace {

using Parts = std::span<const Vector>;

class OffsetOverflow : public OutOfMemory {
 public:
  OffsetOverflow() : OutOfMemory("a single value of 2 GiB or more does not fit an Arrow array") {}
};

void check_offset(size_t offset) {
  if (offset > INT32_MAX) throw OffsetOverflow();
}

ArrowChunk make_chunk(Parts parts, const SqlType& type, TextLayout layout);

ArrowChunk make_chunk(const Vector& values, const SqlType& type, TextLayout layout) {
  return make_chunk(Parts(&values, 1), type, layout);
}

/// A chunk with only its validity so far.
ArrowChunk begin_chunk(Parts parts) {
  ArrowChunk chunk{.buffers = {Buffer()}};
  for (const Vector& part : parts) chunk.length += part.size();
  if (std::ranges::none_of(parts, [](const Vector& part) { return part.stored().mask(); }))
    return chunk;
  const Buffer nulls = Buffer::zeroed(chunk.length);
  for (uint8_t* next = nulls.as(); const Vector& part : parts) {
    if (const uint8_t* mask = part.stored().mask(); mask != nullptr && part.is_encoded()) {
      gather_into(mask, 1, {part.codes(), part.size()}, next);
    } else if (mask != nullptr) {
      part.is_flat() ? std::memcpy(next, mask, part.size()) : std::memset(next, *mask, part.size());
    }
    next += part.size();
  }
  chunk.null_count = count_flags(nulls.as(), chunk.length);
  if (chunk.null_count != 0) chunk.buffers[0] = packed_bits(nulls.as(), chunk.length, true);
  return chunk;
}

Buffer own_values(Parts parts, size_t length) {
  if (parts.size() == 1 && parts[0].is_flat() && parts[0].values_buffer().is_exclusive())
    return parts[0].values_buffer();
  const size_t width = parts[0].type().width();
  Buffer values = Buffer::allocate(length * width);
  for (uint8_t* next = values.as(); const Vector& part : parts)
    flatten_into(part, std::exchange(next, next + (part.size() * width)), nullptr);
  return values;
}

/// Calls `visit(string)` for each row. A NULL is empty.
template <class Visit>
void each_string(Parts parts, Visit visit) {
  static constexpr StringRef kEmpty{};
  for (const Vector& part : parts) {
    const auto* strings = part.stored().data<StringRef>();
    const uint8_t* mask = part.stored().mask();
    const uint32_t* codes = part.is_encoded() ? part.codes() : nullptr;
    const size_t step = part.is_flat() ? 1 : 0;
    for (size_t row = 0, size = part.size(); row < size; ++row) {
      const size_t entry = codes != nullptr ? codes[row] : row * step;
      visit(mask != nullptr && mask[entry] != 0 ? kEmpty : strings[entry]);
    }
  }
}

void add_offsets_and_text(ArrowChunk& chunk, Parts parts) {
  const Buffer offsets = Buffer::of<int32_t>(chunk.length + 1);
  size_t total = 0;
  auto* offset = offsets.as<int32_t>();
  *offset = 0;
  each_string(parts, [&](const StringRef& string) {
    total += string.size();
    *++offset = static_cast<int32_t>(total);
  });
  check_offset(total);
  const Buffer text = Buffer::allocate(total);
  each_string(parts, [next = text.as()](const StringRef& string) mutable {
    // A copy of a fixed size needs no call. It may run into the buffer's padding.
    const size_t size = string.size();
    string.is_inline() ? std::memcpy(next, string.data(), StringRef::kInline)
                       : std::memcpy(next, string.data(), size);
    next += size;
  });
  chunk.buffers.insert(chunk.buffers.end(), {offsets, text});
}

void add_views_and_text(ArrowChunk& chunk, Parts parts) {
  const Buffer views = Buffer::of<StringRef>(chunk.length);
  size_t total = 0;
  each_string(parts, [&, next = views.as<StringRef>()](const StringRef& string) mutable {
    total += string.is_inline() ? 0 : string.size();
    *next++ = string;
  });
  check_offset(total);
  const Buffer text = Buffer::allocate(total);
  uint64_t start = 0;
  for (auto* view = views.as<StringRef>(); start < total; ++view) {
    if (view->is_inline()) continue;
    std::memcpy(text.as() + start, view->data(), view->size());
    *view = std::bit_cast<StringRef>(std::array<uint64_t, 2>{view->head(), start << 32});
    start += view->size();
  }
  chunk.buffers.insert(chunk.buffers.end(), {views, text, Buffer::copy_of(&start, sizeof(start))});
}

Buffer month_day_nanos(const Vector& values) {
  Buffer intervals = unpack_intervals(values);
  for (size_t row = 0; row < values.size(); ++row) {
    int64_t& ticks = intervals.as<Interval>()[row].micros;
    if (__builtin_mul_overflow(ticks, 1000, &ticks) && !values.is_missing(row))
      fail<ConversionError>("an INTERVAL is too long for Arrow's nanoseconds");
  }
  return intervals;
}

void add_enum(ArrowChunk& chunk, const Vector& values, const SqlType& type) {
  const size_t count = type.names.size();
  const size_t width = count <= UINT16_MAX ? 1 + size_t{count > UINT8_MAX} : 4;
  const Vector flat = flatten(values);
  const Buffer& codes = chunk.buffers.emplace_back(Buffer::zeroed(flat.size() * width));
  for (size_t row = 0; row < flat.size(); ++row) {
    if (flat.mask() != nullptr && flat.mask()[row] != 0) continue;
    std::memcpy(codes.as() + (row * width), flat.data<int32_t>() + row, width);
  }
  const Vector names = Vector::allocate(kBytesType, count);
  for (size_t i = 0; i < count; ++i) names.data<StringRef>()[i] = StringRef(type.names[i]);
  chunk.dictionary.push_back(make_chunk(names, {Family::kText, kBytesType}, TextLayout::kOffsets));
}

void add_lists(ArrowChunk& chunk, const Vector& values, const SqlType& type, TextLayout layout) {
  const UnpackedLists lists = unpack_lists(values, type);
  const std::span offsets(lists.offsets.as<int64_t>(), values.size() + 1);
  std::vector<Vector> elements{lists.elements};
  if (type.family == Family::kList) {
    check_offset(offsets.back());
    std::ranges::copy(
        offsets, chunk.buffers.emplace_back(Buffer::of<int32_t>(offsets.size())).as<int32_t>());
  } else if (chunk.null_count != 0) {
    // In Arrow a NULL array takes as many elements as any other.
    elements.clear();
    for (size_t row = 0; row < values.size(); ++row) {
      elements.push_back(values.is_missing(row) ? Vector::missing(lists.elements.type(), type.width)
                                                : lists.elements.slice(offsets[row], type.width));
    }
  }
  chunk.children.push_back(make_chunk(elements, type.children.front(), layout));
}

Vector joined(Parts parts) { return concat(parts[0].type(), {parts.begin(), parts.end()}); }

ArrowChunk make_chunk(Parts parts, const SqlType& type, TextLayout layout) {
  if (type.family == Family::kUuid)
    return make_chunk(to_text(flatten(joined(parts)), type), {Family::kText, kBytesType}, layout);
  ArrowChunk chunk = begin_chunk(parts);
  if (has_arrow_layout(type)) {
    chunk.buffers.push_back(own_values(parts, chunk.length));
    return chunk;
  }
  switch (type.family) {
    case Family::kText:
    case Family::kBlob:
      (layout == TextLayout::kViews ? add_views_and_text : add_offsets_and_text)(chunk, parts);
      break;
    case Family::kBoolean:
      chunk.buffers.push_back(
          packed_bits(flatten(joined(parts)).data<uint8_t>(), chunk.length, false));
      break;
    case Family::kInterval: chunk.buffers.push_back(month_day_nanos(joined(parts))); break;
    case Family::kEnum: add_enum(chunk, joined(parts), type); break;
    case Family::kList:
    case Family::kArray: add_lists(chunk, joined(parts), type, layout); break;
    case Family::kStruct:
      for (const Vector& field : unpack_structs(joined(parts), type))
        chunk.children.push_back(make_chunk(field, type.children[chunk.children.size()], layout));
      break;
    default: chunk.buffers.push_back(unpack_wides(joined(parts)));
  }
  return chunk;
}

/// What an exported array points to.
struct ChunkHolder {
  std::vector<Buffer> memory;
  std::vector<const void*> buffers;
  /// The children, and then any dictionary.
  std::deque<Held<ArrowArray>> members;
  std::vector<ArrowArray*> children;
};

}  // namespace

bool has_arrow_layout(const SqlType& type) {
  return !type.engine.is_string() && type.family != Family::kBoolean &&
         type.family != Family::kDecimal && type.family != Family::kEnum;
}

std::vector<ArrowChunk> to_arrow_chunks(Parts parts, const SqlType& type, TextLayout layout) {
  std::vector<ArrowChunk> chunks;
  try {
    chunks.push_back(make_chunk(parts, type, layout));
  } catch (const OffsetOverflow&) {
    const Vector all = joined(parts);
    const size_t half = all.size() / 2;
    if (half == 0) throw;
    for (const Vector& part : {all.slice(0, half), all.slice(half, all.size() - half)})
      std::ranges::move(to_arrow_chunks({&part, 1}, type, layout), std::back_inserter(chunks));
  }
  return chunks;
}

void ArrowChunk::move_to(ArrowArray& array) && {
  auto holder = std::make_unique<ChunkHolder>();
  holder->memory = std::move(buffers);
  for (Buffer& buffer : holder->memory) {
    buffer.leave_budget();
    holder->buffers.push_back(buffer.as());
  }
  for (ArrowChunk& child : children)
    std::move(child).move_to(*holder->children.emplace_back(&holder->members.emplace_back()));
  array = {};
  for (ArrowChunk& words : dictionary)
    std::move(words).move_to(*(array.dictionary = &holder->members.emplace_back()));
  array.length = static_cast<int64_t>(length);
  array.null_count = static_cast<int64_t>(null_count);
  array.n_buffers = std::ssize(holder->buffers);
  array.buffers = holder->buffers.data();
  array.n_children = std::ssize(holder->children);
  array.children = holder->children.data();
  array.private_data = holder.release();
  array.release = [](ArrowArray* self) {
    delete static_cast<ChunkHolder*>(self->private_data);
    self->release = nullptr;
  };
}

}  // namespace kote::sql
