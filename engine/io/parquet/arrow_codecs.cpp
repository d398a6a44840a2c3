#include "io/parquet/arrow_codecs.h"

#include <arrow/util/compression.h>
#include <parquet/encoding.h>
#include <parquet/exception.h>
#include <parquet/types.h>

#include <map>

#include "column/growing_array.h"
#include "io/parquet/delta_pages.h"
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

/// Values are decoded this many at a time, so that memory follows those that are really there.
constexpr size_t kTranscodedAtOnce = size_t{1} << 18;

/// What no stream of these codecs can exceed.
constexpr size_t kMaxSnappyRatio = 22;
constexpr size_t kMaxLz4Ratio = 256;
/// The other codecs have no useful bound. A page beyond both of these has to prove its size.
constexpr size_t kTrustedRatio = 64;
constexpr size_t kTrustedBytes = size_t{16} << 20;
constexpr size_t kProvingBytes = size_t{128} << 10;

template <class Physical>
PlainBytes transcode(const Chunk& chunk, PageEncoding encoding, std::span<const uint8_t> in,
                     size_t count) {
  using Value = Physical::c_type;
  constexpr bool kIsBytes = std::is_same_v<Value, parquet::FixedLenByteArray>;
  const size_t width = kIsBytes ? chunk.fixed_length : sizeof(Value);
  if (encoding == PageEncoding::kDeltaIntegers) measure_deltas(in, count);
  if (kIsBytes && count > in.size() / width)
    fail<DamagedPage>("a page has fewer values than its header says");
  check_plain_size(count * width);
  const auto decoder = parquet::MakeTypedDecoder<Physical>(
      static_cast<parquet::Encoding::type>(encoding), chunk.descriptor);
  decoder->SetData(static_cast<int>(count), in.data(), static_cast<int>(in.size()));
  const Buffer pointers =
      kIsBytes ? Buffer::of<Value>(std::min(count, kTranscodedAtOnce)) : Buffer();
  GrowingArray<uint8_t> plain;
  for (size_t left = count, size = 0; left != 0; left -= size) {
    size = std::min(left, kTranscodedAtOnce);
    uint8_t* out = plain.extend(size * width);
    Value* values = kIsBytes ? pointers.as<Value>() : reinterpret_cast<Value*>(out);
    if (std::cmp_not_equal(decoder->Decode(values, static_cast<int>(size)), size))
      fail<DamagedPage>("a page has fewer values than its header says");
    if constexpr (kIsBytes) {
      for (const Value& value : std::span(values, size)) out = std::copy_n(value.ptr, width, out);
    }
  }
  return {plain.buffer(), plain.size()};
}

/// Decompresses into a small buffer, over and over.
bool yields_at_least(const Chunk& chunk, std::span<const uint8_t> in, size_t size) {
  const auto codec = parquet::GetCodec(static_cast<arrow::Compression::type>(chunk.codec));
  PARQUET_ASSIGN_OR_THROW(const auto stream, codec->MakeDecompressor());
  const Buffer scratch = Buffer::allocate(kProvingBytes);
  for (size_t done = 0; done < size;) {
    // Another frame may follow.
    if (stream->IsFinished()) PARQUET_THROW_NOT_OK(stream->Reset());
    PARQUET_ASSIGN_OR_THROW(const auto step, stream->Decompress(std::ssize(in), in.data(),
                                                                kProvingBytes, scratch.as()));
    if (step.bytes_read == 0 && step.bytes_written == 0) return false;
    in = in.subspan(step.bytes_read);
    done += step.bytes_written;
  }
  return true;
}

bool may_yield(const Chunk& chunk, std::span<const uint8_t> in, size_t size) {
  switch (chunk.codec) {
    case arrow::Compression::SNAPPY: return size <= kMaxSnappyRatio * in.size();
    case arrow::Compression::LZ4:
    case arrow::Compression::LZ4_FRAME:
    case arrow::Compression::LZ4_HADOOP: return size <= kMaxLz4Ratio * in.size();
    default:
      return size <= std::max(kTrustedBytes, kTrustedRatio * in.size()) ||
             reporting_damage([&] { return yields_at_least(chunk, in, size); });
  }
}

}  // namespace

bool is_compressed(const Chunk& chunk) { return chunk.codec != arrow::Compression::UNCOMPRESSED; }

void check_decompressed_size(const Chunk& chunk, std::span<const uint8_t> in, size_t size) {
  if (!may_yield(chunk, in, size))
    fail<DamagedPage>("a page claims ", size, " bytes, which its ", in.size(), " do not hold");
}

void check_plain_size(size_t size) {
  if (size > INT32_MAX) fail<DamagedPage>("a page claims ", size, " bytes of values, over 2 GiB");
}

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
  const bool has_prefixes = encoding == PageEncoding::kDeltaStrings;
  if (chunk.physical >= PhysicalType::kByteArray &&
      (has_prefixes || encoding == PageEncoding::kDeltaLengths))
    return delta_strings_to_plain(chunk, in, count, has_prefixes);
  return reporting_damage([&]() -> PlainBytes {
    switch (static_cast<int>(encoding) < parquet::Encoding::UNDEFINED ? chunk.physical
                                                                      : PhysicalType::kBoolean) {
      case PhysicalType::kInt32: return transcode<parquet::Int32Type>(chunk, encoding, in, count);
      case PhysicalType::kInt64: return transcode<parquet::Int64Type>(chunk, encoding, in, count);
      case PhysicalType::kFloat: return transcode<parquet::FloatType>(chunk, encoding, in, count);
      case PhysicalType::kDouble: return transcode<parquet::DoubleType>(chunk, encoding, in, count);
      case PhysicalType::kFixedLength:
        return transcode<parquet::FLBAType>(chunk, encoding, in, count);
      default: fail<DamagedPage>("a page has the unknown encoding ", static_cast<int>(encoding));
    }
  });
}

}  // namespace kote
