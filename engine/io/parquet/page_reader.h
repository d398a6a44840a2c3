#pragma once

#include "io/byte_source.h"
#include "io/parquet/page_cache.h"
#include "io/parquet/page_header.h"

namespace kote {

struct Page {
  PageHeader header;
  /// Of the header, in the file.
  size_t offset = 0;

  size_t end() const { return offset + header.header_size + header.compressed_size; }
};

/// A page's bytes after decompression, followed by Buffer's padding.
struct PageBody {
  Buffer bytes;
  size_t size = 0;
};

/// Reads the pages of one chunk, fetching only the headers and bodies it is asked for.
class PageReader {
 public:
  PageReader(const ByteSource& file, const Chunk& chunk, PageCache& cache, size_t& bytes_read)
      : file_(file), chunk_(chunk), cache_(cache), bytes_read_(bytes_read) {}

  Page page_at(size_t offset);
  PageBody load(const Page& page);

 private:
  /// Makes the window hold at least `size` bytes from `offset`, reading `extra` more if it reads.
  Buffer fetch(size_t offset, size_t size, size_t extra);
  /// How much of `size + extra` bytes to read of a remote file, so as to wait at most once.
  size_t remote_length(size_t offset, size_t size, size_t extra);

  const ByteSource& file_;
  const Chunk& chunk_;
  PageCache& cache_;
  size_t& bytes_read_;
  /// The bytes fetched last.
  Buffer window_;
  size_t window_start_ = 0;
  size_t window_end_ = 0;
  /// What this reader has had to ask for by itself. Each time it asks for more.
  Owner expected_;
  size_t stride_ = size_t{128} << 10;
};

}  // namespace kote
