#include "io/parquet/chunk_cursor.h"

#include <algorithm>

#include "column/concat.h"
#include "column/gather.h"
#include "io/parquet/data_page.h"
#include "io/parquet/indexes.h"
#include "io/parquet/logical_values.h"
#include "io/parquet/plain_decoder.h"

namespace kote {
namespace {

class ChunkCursor final : public ColumnCursor {
 public:
  ChunkCursor(const ByteSource& file, Chunk chunk, const ParquetField& column, size_t first_row,
              PageCache& cache, size_t& bytes_read)
      : file_(file),
        chunk_(std::move(chunk)),
        column_(column),
        type_(column.field.type),
        pages_(file, chunk_, cache, bytes_read),
        next_offset_(chunk_.first_page),
        page_rows_{first_row, first_row},
        end_row_(first_row + chunk_.num_rows) {}

  Vector read(RowRange rows, const Selection* chosen) override {
    return naming_damage([&] {
      if (chosen == nullptr) return read_within(rows, {0, rows.size()});
      return chosen->apply(read_within(rows, {chosen->begin_row(), chosen->end_row()}));
    });
  }

  std::optional<Zone> zone_at(size_t row) override {
    naming_damage([&] { seek_page(row); });
    // Where the chunk has no statistics, its writer's are not to be trusted.
    if (!chunk_.statistics.min) return std::nullopt;
    if (!page_.header.statistics.min) return indexed_zone_at(row);
    return Zone{page_rows_.end, chunk_.bounds(page_.header.statistics, page_rows_.size(), type_)};
  }

 private:
  template <class Work>
  std::invoke_result_t<Work> naming_damage(Work work) {
    try {
      return work();
    } catch (const DamagedPage& damage) {
      fail<SourceError>(file_.name(), " is damaged in column '", column_.field.name,
                        "': ", damage.what());
    }
  }

  bool is_at_hand(ByteRange index) const {
    return index.size != 0 && file_.contains(index) && file_.at_hand(index) == index.size;
  }

  /// Writers of a page index leave statistics out of the headers.
  std::optional<Zone> indexed_zone_at(size_t row) {
    if (!zones_) {
      const bool is_usable = page_rows_.size() < chunk_.num_rows &&
                             is_at_hand(chunk_.column_index) && is_at_hand(chunk_.offset_index);
      zones_ = is_usable ? page_zones(file_, chunk_, type_, end_row_ - chunk_.num_rows)
                         : std::vector<Zone>();
    }
    const auto zone = std::ranges::upper_bound(*zones_, row, {}, &Zone::end_row);
    return zone != zones_->end() ? std::optional(*zone) : std::nullopt;
  }

  /// Of a remote file, the pages between may not have been fetched, headers and all.
  void leap_to_page(size_t row) {
    if (!places_ && is_at_hand(chunk_.offset_index)) places_ = page_places(file_, chunk_);
    if (!places_ || places_->empty() || next_offset_ < places_->front().bytes.offset) return;
    const size_t first_row = end_row_ - chunk_.num_rows;
    const auto page = std::ranges::upper_bound(*places_, row - first_row, {},
                                               [](const PagePlace& it) { return it.rows.end; });
    if (page == places_->end() || page->bytes.offset <= next_offset_) return;
    next_offset_ = page->bytes.offset;
    page_rows_ = {first_row + page->rows.begin, first_row + page->rows.begin};
  }

  /// Steps from header to header as far as the page that holds `row`.
  void seek_page(size_t row) {
    while (row >= page_rows_.end) {
      if (file_.is_remote() && row > page_rows_.end) leap_to_page(row);
      if (next_offset_ - chunk_.first_page >= chunk_.num_bytes + Chunk::kForgivenBytes) {
        fail<DamagedPage>("the pages hold fewer rows than the footer says");
      }
      Page page = pages_.page_at(next_offset_);
      next_offset_ = page.end();
      if (page.header.kind == PageKind::kDictionary) {
        if (dictionary_page_) fail<DamagedPage>("a row group has two dictionaries");
        dictionary_page_ = std::move(page);
      } else if (page.header.holds_rows()) {
        page_rows_ = {page_rows_.end, page_rows_.end + page.header.num_values};
        if (page_rows_.end > end_row_)
          fail<DamagedPage>("the pages hold more rows than the footer says");
        page_ = std::move(page);
        data_.reset();
      }
    }
  }

  DataPage& load_page(size_t row) {
    seek_page(row);
    if (!data_) {
      data_.emplace(page_.header, pages_.load(page_), chunk_, type_);
      if (data_->has_nulls() && !column_.may_hold_nulls) {
        fail<DamagedPage>("a page has nulls, but the footer says there are none");
      }
      if (data_->is_dictionary_encoded()) load_dictionary(data_->has_nulls());
    }
    data_->skip_to(row - page_rows_.begin);
    return *data_;
  }

  /// A null is one more entry, added once there is a use for it.
  void load_dictionary(bool needs_null) {
    if (!dictionary_) {
      if (!dictionary_page_) fail<DamagedPage>("a page refers to a dictionary, but there is none");
      const PageHeader& header = dictionary_page_->header;
      if (header.encoding != PageEncoding::kPlain &&
          header.encoding != PageEncoding::kPlainDictionary) {
        fail<DamagedPage>("a dictionary has an unknown encoding");
      }
      PageBody body = pages_.load(*dictionary_page_);
      const PhysicalType physical = to_engine_form(body, header.num_values, chunk_, type_);
      Buffer values = decode_plain(body, header.num_values, physical, type_);
      if (reinterpret_cast<uintptr_t>(values.as()) % type_.width() != 0) {
        values = Buffer::copy_of(values.as(), header.num_values * type_.width());
      }
      num_entries_ = static_cast<uint32_t>(header.num_values);
      dictionary_ = std::make_shared<const Vector>(
          Vector::flat(type_, num_entries_, std::move(values), {},
                       type_.is_string() ? body.bytes.owner() : nullptr));
    }
    if (needs_null && dictionary_->size() == num_entries_) {
      dictionary_ =
          std::make_shared<const Vector>(concat(type_, {*dictionary_, Vector::missing(type_)}));
    }
  }

  /// A vector for all of `rows` in which only the `wanted` ones are set. It stays encoded unless a
  /// page among them is not.
  Vector read_within(RowRange rows, RowRange wanted) {
    const size_t size = rows.size();
    const size_t width = type_.width();
    Buffer codes;
    Buffer values;
    Buffer mask;
    std::vector<RowRange> encoded;
    std::vector<Owner> texts;
    const auto mask_at = [&](size_t at, bool is_needed) -> uint8_t* {
      if (is_needed && !mask && !type_.has_sentinel()) mask = Buffer::zeroed(size);
      return mask ? mask.as() + at : nullptr;
    };
    for (size_t at = wanted.begin, count = 0; at < wanted.end; at += count) {
      DataPage& page = load_page(rows.begin + at);
      count = std::min(wanted.end, page_rows_.end - rows.begin) - at;
      if (page.is_dictionary_encoded()) {
        if (!codes) codes = Buffer::of<uint32_t>(size);
        page.read_codes(codes.as<uint32_t>() + at, count, num_entries_);
        encoded.push_back({at, at + count});
      } else {
        if (!values) values = Buffer::allocate(size * width);
        page.read_values(values.as() + (at * width), mask_at(at, page.has_nulls()), count);
        if (type_.is_string()) texts.push_back(page.text());
      }
    }
    if (!values) return Vector::encoded(dictionary_, size, std::move(codes));
    for (const RowRange& piece : encoded) {
      flatten_into(Vector::encoded(dictionary_, size, codes).slice(piece.begin, piece.size()),
                   values.as() + (piece.begin * width),
                   mask_at(piece.begin, dictionary_->mask() != nullptr));
    }
    if (!encoded.empty()) texts.push_back(dictionary_->text());
    Owner text = texts.empty() ? nullptr : std::make_shared<std::vector<Owner>>(std::move(texts));
    return Vector::flat(type_, size, std::move(values), std::move(mask), std::move(text));
  }

  const ByteSource& file_;
  Chunk chunk_;
  const ParquetField& column_;
  Type type_;
  PageReader pages_;

  size_t next_offset_;
  Page page_;
  RowRange page_rows_;
  size_t end_row_;
  std::optional<DataPage> data_;
  std::optional<std::vector<PagePlace>> places_;
  std::optional<std::vector<Zone>> zones_;

  std::optional<Page> dictionary_page_;
  Dictionary dictionary_;
  uint32_t num_entries_ = 0;
};

}  // namespace

std::unique_ptr<ColumnCursor> chunk_cursor(const ByteSource& file, Chunk chunk,
                                           const ParquetField& column, size_t first_row,
                                           PageCache& cache, size_t& bytes_read) {
  return std::make_unique<ChunkCursor>(file, std::move(chunk), column, first_row, cache,
                                       bytes_read);
}

}  // namespace kote
