#include "io/sql_arrow/arrow_column.h"

#include <mutex>
#include <numeric>

#include "column/concat.h"
#include "io/arrow_held.h"
#include "io/sql_arrow/arrow_rows.h"

namespace kote::sql {
namespace {

std::span<const int64_t> rows_in(const Vector& rows) { return {rows.data<int64_t>(), rows.size()}; }

class ConvertedColumn final : public Array {
 public:
  ConvertedColumn(SqlType type, std::shared_ptr<const HeldStream> chunks,
                  std::vector<int64_t> starts)
      : Array(type.engine, starts.back()),
        sql_type_(std::move(type)),
        chunks_(*chunks),
        owner_(std::move(chunks)),
        starts_(std::move(starts)),
        dictionaries_(starts_.size()) {}

  Vector slice(size_t offset, size_t size) const override {
    std::vector<Vector> pieces;
    const auto end = static_cast<int64_t>(offset + size);
    for (auto row = static_cast<int64_t>(offset); row < end;) {
      const size_t chunk = chunk_of(row);
      const int64_t stop = std::min(end, starts_[chunk + 1]);
      pieces.push_back(read(chunk, rows_in(Vector::sequence(row - starts_[chunk], stop - row))));
      row = stop;
    }
    return concat(type(), std::move(pieces));
  }

  Vector take(std::span<const int64_t> rows) const override {
    if (starts_.size() == 2) return read(0, rows);
    // Each chunk's rows are read together, and then put back in the order asked for.
    std::vector<std::pair<int64_t, uint32_t>> sorted(rows.size());
    for (size_t i = 0; i < rows.size(); ++i) sorted[i] = {rows[i], i};
    if (!std::ranges::is_sorted(rows)) std::ranges::sort(sorted);
    std::vector<uint32_t> places(rows.size());
    std::vector<Vector> pieces;
    for (size_t next = 0; next < sorted.size();) {
      const size_t chunk = chunk_of(sorted[next].first);
      std::vector<int64_t> within;
      for (; next < sorted.size() && sorted[next].first < starts_[chunk + 1]; ++next) {
        within.push_back(sorted[next].first - starts_[chunk]);
        places[sorted[next].second] = next;
      }
      pieces.push_back(read(chunk, within));
    }
    return gather(concat(type(), std::move(pieces)), places);
  }

 private:
  struct LazyDictionary {
    std::once_flag is_made;
    Dictionary entries;
  };

  size_t chunk_of(int64_t row) const {
    return std::ranges::upper_bound(starts_, row) - starts_.begin() - 1;
  }

  Vector read(size_t chunk, std::span<const int64_t> rows) const {
    const ArrowView view{chunks_.schema, chunks_.arrays[chunk], sql_type_, owner_};
    const ArrowArray* words = view.array.dictionary;
    // Many short chunks may share one long dictionary, which must not be converted for each.
    if (words == nullptr || words->length > std::min<int64_t>(view.array.length, INT32_MAX))
      return read_arrow_rows(view, rows);
    LazyDictionary& dictionary = dictionaries_[chunk];
    std::call_once(dictionary.is_made, [&] {
      const Vector null_then_all = Vector::sequence(-1, words->length + 1);
      dictionary.entries = std::make_shared<const Vector>(read_arrow_rows(
          {*view.schema.dictionary, *words, sql_type_, owner_}, rows_in(null_then_all)));
    });
    const Buffer entries = read_arrow_entries(view, rows);
    const Buffer codes = Buffer::of<uint32_t>(rows.size());
    std::transform(entries.as<int64_t>(), entries.as<int64_t>() + rows.size(), codes.as<uint32_t>(),
                   [](int64_t entry) { return entry + 1; });
    return Vector::encoded(dictionary.entries, rows.size(), codes);
  }

  SqlType sql_type_;
  const HeldStream& chunks_;
  Owner owner_;
  /// Each chunk's first row, and then the total.
  std::vector<int64_t> starts_;
  mutable std::vector<LazyDictionary> dictionaries_;
};

}  // namespace

ArrayPtr import_sql_column(ArrowArrayStream& stream, SqlType type) {
  const auto chunks = std::make_shared<const HeldStream>(stream);
  std::vector<int64_t> starts{0};
  for (const ArrowArray& array : chunks->arrays) starts.push_back(starts.back() + array.length);
  return std::make_shared<ConvertedColumn>(std::move(type), chunks, std::move(starts));
}

}  // namespace kote::sql
