#include "io/parquet/data_page.h"

#include "column/cpu.h"
#include "column/missing.h"
#include "column/selection.h"
#include "io/parquet/arrow_codecs.h"
#include "io/parquet/logical_values.h"
#include "io/parquet/plain_decoder.h"

namespace kote {
namespace {

/// Up to this many flags cost too little to be worth a pass over their runs beforehand.
constexpr size_t kTrustedFlags = size_t{1} << 20;

Buffer read_all_flags(RleDecoder decoder, size_t count) {
  if (count > kTrustedFlags) RleDecoder(decoder).skip(count);
  Buffer flags = Buffer::allocate(count);
  decoder.read_flags(flags.as(), count);
  return flags;
}

}  // namespace

DataPage::DataPage(const PageHeader& header, PageBody body, const Chunk& chunk, const Type& type)
    : type_(type), body_(std::move(body)) {
  read_levels(header, chunk);
  const size_t count =
      is_present_ ? count_flags(is_present_.as(), header.num_values) : header.num_values;
  if (count == header.num_values) is_present_ = {};
  open_values(header, chunk, count);
}

std::span<const uint8_t> DataPage::take_bytes(size_t size) {
  if (size > body_.size) fail<DamagedPage>("a page is shorter than its contents claim");
  const std::span taken(body_.bytes.as<const uint8_t>(), size);
  body_ = {body_.bytes.advanced(size), body_.size - size};
  return taken;
}

std::span<const uint8_t> DataPage::take_sized_bytes() {
  return take_bytes(load<uint32_t>(take_bytes(sizeof(uint32_t)).data()));
}

void DataPage::read_levels(const PageHeader& header, const Chunk& chunk) {
  const size_t num_rows = header.num_values;
  take_bytes(header.repetition_bytes);
  std::span<const uint8_t> levels = take_bytes(header.definition_bytes);
  if (!chunk.is_optional) return;
  if (header.kind == PageKind::kData && header.level_encoding == PageEncoding::kBitPacked) {
    const PageBody bits = body_;
    take_bytes((num_rows + 7) / 8);
    is_present_ = decode_plain(bits, num_rows, PhysicalType::kBoolean, kBoolType);
    return;
  }
  if (header.kind == PageKind::kData) {
    if (header.level_encoding != PageEncoding::kRle)
      fail<DamagedPage>("a page's levels have an unknown encoding");
    levels = take_sized_bytes();
  }
  RleDecoder decoder(levels, 1);
  if (!decoder.starts_with_run(1, num_rows)) is_present_ = read_all_flags(decoder, num_rows);
}

void DataPage::open_values(const PageHeader& header, const Chunk& chunk, size_t count) {
  const PageEncoding encoding = header.encoding;
  if (encoding == PageEncoding::kRleDictionary || encoding == PageEncoding::kPlainDictionary) {
    if (count == 0) return;
    const unsigned bit_width = take_bytes(1).front();
    codes_ = RleDecoder({body_.bytes.as(), body_.size}, bit_width);
  } else if (count == 0) {
    values_ = Buffer::allocate(0);
  } else if (encoding == PageEncoding::kRle && chunk.physical == PhysicalType::kBoolean) {
    values_ = read_all_flags(RleDecoder(take_sized_bytes(), 1), count);
  } else {
    if (encoding != PageEncoding::kPlain) {
      auto [bytes, size] =
          transcode_to_plain(chunk, encoding, {body_.bytes.as(), body_.size}, count);
      body_ = {std::move(bytes), size};
    }
    const PhysicalType physical = to_engine_form(body_, count, chunk, type_);
    values_ = decode_plain(body_, count, physical, type_);
  }
}

void DataPage::skip_to(size_t row) {
  const size_t count = is_present_ ? count_flags(is_present_.as() + row_, row - row_) : row - row_;
  if (is_dictionary_encoded()) codes_.skip(count);
  num_values_read_ += count;
  row_ = row;
}

void DataPage::read_codes(uint32_t* out, size_t count, uint32_t num_entries) {
  const size_t first = std::exchange(row_, row_ + count);
  if (!is_present_) return codes_.read_codes(out, count, num_entries);
  const Selection present = Selection::from_bytes(is_present_.as() + first, count);
  const Buffer packed = Buffer::of<uint32_t>(present.count());
  codes_.read_codes(packed.as<uint32_t>(), present.count(), num_entries);
  present.spread(packed.as(), sizeof(uint32_t), &num_entries, out);
}

void DataPage::read_values(void* out, uint8_t* mask, size_t count) {
  const size_t first = std::exchange(row_, row_ + count);
  const size_t width = type_.width();
  const uint8_t* packed = values_.as() + (num_values_read_ * width);
  if (!is_present_) {
    std::memcpy(out, packed, count * width);
    num_values_read_ += count;
    return;
  }
  const Selection present = Selection::from_bytes(is_present_.as() + first, count);
  present.spread(packed, width, Vector::missing(type_).data<void>(), out);
  num_values_read_ += present.count();
  if (type_.has_sentinel()) return;
  vectorized(
      [](const uint8_t* in, uint8_t* inverse, size_t size) {
        for (size_t i = 0; i < size; ++i) inverse[i] = in[i] ^ 1;
      },
      is_present_.as() + first, mask, count);
}

}  // namespace kote
