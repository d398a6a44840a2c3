#include "io/parquet/arrow_codecs.h"

#include <arrow/util/compression.h>
#include <parquet/encoding.h>
#include <parquet/exception.h>
#include <parquet/types.h>

#include <map>

#include "column/growing_array.h"
#include "io/parquet/snappy.h"

namespace kote {
namespace {

template <class Work>
auto reporting_damage(Work work) {
  try {
    return work();
  } catch (const parquet::ParquetException& error) {
    fail<DamagedPage>(error.what());
  }
}

template <class Physical>
PlainBytes transcode(const Chunk& chunk, PageEncoding encoding, std::span<const uint8_t> in,
                     size_t count) {
  using Value = Physical::c_type;
  const auto decoder = parquet::MakeTypedDecoder<Physical>(
      static_cast<parquet::Encoding::type>(encoding), chunk.descriptor);
  decoder->SetData(static_cast<int>(count), in.data(), static_cast<int>(in.size()));
  const Buffer values = Buffer::of<Value>(count);
  if (std::cmp_not_equal(decoder->Decode(values.as<Value>(), static_cast<int>(count)), count)) {
    fail<DamagedPage>("a page has fewer values than its header says");
  }
  if constexpr (std::is_same_v<Value, parquet::ByteArray>) {
    GrowingArray<uint8_t> plain;
    for (const Value& value : std::span(values.as<Value>(), count)) {
      std::memcpy(plain.extend(sizeof(value.len)), &value.len, sizeof(value.len));
      std::copy_n(value.ptr, value.len, plain.extend(value.len));
    }
    return {plain.buffer(), plain.size()};
  }
  if constexpr (std::is_same_v<Value, parquet::FixedLenByteArray>) {
    GrowingArray<uint8_t> plain;
    for (const Value& value : std::span(values.as<Value>(), count))
      std::copy_n(value.ptr, chunk.fixed_length, plain.extend(chunk.fixed_length));
    return {plain.buffer(), plain.size()};
  }
  return {values, count * sizeof(Value)};
}

}  // namespace

bool is_compressed(const Chunk& chunk) { return chunk.codec != arrow::Compression::UNCOMPRESSED; }

void decompress(const Chunk& chunk, std::span<const uint8_t> in, std::span<uint8_t> out) {
  if (out.empty()) return;
  if (chunk.codec == arrow::Compression::SNAPPY)
    return decompress_snappy(in, out, chunk.physical == PhysicalType::kByteArray);
  thread_local std::map<int, std::unique_ptr<arrow::util::Codec>> codecs;
  reporting_damage([&] {
    std::unique_ptr<arrow::util::Codec>& codec = codecs[chunk.codec];
    if (!codec) codec = parquet::GetCodec(static_cast<arrow::Compression::type>(chunk.codec));
    const arrow::Result<int64_t> size =
        codec->Decompress(std::ssize(in), in.data(), std::ssize(out), out.data());
    if (size.ok() && *size == std::ssize(out)) return;
    codec.reset();
    fail<DamagedPage>(size.ok() ? "a page has the wrong size" : size.status().message());
  });
}

PlainBytes transcode_to_plain(const Chunk& chunk, PageEncoding encoding,
                              std::span<const uint8_t> in, size_t count) {
  return reporting_damage([&]() -> PlainBytes {
    switch (static_cast<int>(encoding) < parquet::Encoding::UNDEFINED ? chunk.physical
                                                                      : PhysicalType::kBoolean) {
      case PhysicalType::kInt32: return transcode<parquet::Int32Type>(chunk, encoding, in, count);
      case PhysicalType::kInt64: return transcode<parquet::Int64Type>(chunk, encoding, in, count);
      case PhysicalType::kFloat: return transcode<parquet::FloatType>(chunk, encoding, in, count);
      case PhysicalType::kDouble: return transcode<parquet::DoubleType>(chunk, encoding, in, count);
      case PhysicalType::kByteArray:
        return transcode<parquet::ByteArrayType>(chunk, encoding, in, count);
      case PhysicalType::kFixedLength:
        return transcode<parquet::FLBAType>(chunk, encoding, in, count);
      default: fail<DamagedPage>("a page has the unknown encoding ", static_cast<int>(encoding));
    }
  });
}

}  // namespace kote
