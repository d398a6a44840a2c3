#include "io/parquet/page_reader.h"

#include "io/parquet/arrow_codecs.h"

namespace kote {
namespace {

/// Enough for nearly every header. Read along with the body before it, it costs no call.
constexpr size_t kHeaderGuess = 256;
constexpr size_t kMaxHeaderSize = size_t{16} << 20;
constexpr size_t kMaxStride = size_t{32} << 20;

}  // namespace

size_t PageReader::remote_length(size_t offset, size_t size, size_t extra) {
  if (file_.at_hand({offset, size}) < size) {
    const size_t left = std::max(chunk_.first_page + chunk_.num_bytes, offset) - offset;
    stride_ = std::min({2 * stride_, kMaxStride, memory_limit() / 256});
    expected_ = file_.expect({{offset, std::max(size, std::min(size + stride_, left))}}, 0);
  }
  return std::max(size, file_.at_hand({offset, size + extra}));
}

Buffer PageReader::fetch(size_t offset, size_t size, size_t extra) {
  if (offset > file_.size() || size > file_.size() - offset) {
    fail<DamagedPage>("a page lies past the end of the file");
  }
  if (!window_ || offset < window_start_ || offset + size > window_end_) {
    const size_t wanted = file_.is_remote() ? remote_length(offset, size, extra) : size + extra;
    const size_t length = std::min(wanted, file_.size() - offset);
    window_ = {};
    window_ = Buffer::allocate(length);
    file_.read(offset, length, window_.as());
    window_start_ = offset;
    window_end_ = offset + length;
    bytes_read_ += length;
  }
  return window_.advanced(offset - window_start_);
}

Page PageReader::page_at(size_t offset) {
  for (size_t size = 1; size <= kMaxHeaderSize;) {
    const Buffer bytes = fetch(offset, size, 16 * (size - 1) + kHeaderGuess);
    const size_t available = window_end_ - offset;
    if (std::optional<PageHeader> header = parse_page_header({bytes.as(), available})) {
      return {std::move(*header), offset};
    }
    size = available + 1;
  }
  fail<DamagedPage>("a page header is malformed");
}

PageBody PageReader::load(const Page& page) {
  const PageHeader& header = page.header;
  const bool is_packed = is_compressed(chunk_) && header.is_compressed;
  const size_t size = is_packed ? header.uncompressed_size : header.compressed_size;
  PageBody body{cache_.find(page.offset, size), size};
  const size_t level_bytes = header.repetition_bytes + header.definition_bytes;
  if (level_bytes > std::min(body.size, header.compressed_size)) {
    fail<DamagedPage>("a page's levels are longer than the page");
  }
  if (body.bytes) return body;

  const Buffer stored =
      fetch(page.offset + header.header_size, header.compressed_size, kHeaderGuess);
  body.bytes = stored;
  if (is_packed) {
    const std::span packed(stored.as() + level_bytes, header.compressed_size - level_bytes);
    check_decompressed_size(chunk_, packed, body.size - level_bytes);
    body.bytes = Buffer::allocate(body.size);
    std::copy_n(stored.as(), level_bytes, body.bytes.as());
    decompress(chunk_, packed, {body.bytes.as() + level_bytes, body.size - level_bytes});
  }
  cache_.note_loaded(page.offset, body.bytes, body.size);
  return body;
}

}  // namespace kote
