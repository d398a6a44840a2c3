#include "io/stored/segment_table.h"

#include <map>
#include <mutex>

#include "column/cpu.h"
#include "io/bitmap.h"

namespace kote::stored {
namespace {

/// A StringRef holds its text's first bytes, so making one of a long value is a cache miss. Those
/// of values this long are kept.
constexpr size_t kLongValue = 512;

class SegmentTable final : public Table {
 public:
  SegmentTable(std::shared_ptr<const SegmentFile> file, size_t num_rows, size_t zone_rows,
               std::vector<SegmentColumn> columns)
      : file_(std::move(file)), columns_(std::move(columns)) {
    if (zone_rows == 0) file_->damaged("its zones are empty");
    for (size_t row = 0; row < num_rows; row += zone_rows)
      zones_.push_back({row, std::min(row + zone_rows, num_rows)});
    for (const SegmentColumn& column : columns_) {
      fields_.push_back({"", column.type});
      if (column.bounds.size() != zones_.size()) file_->damaged("its statistics do not fit it");
      if ((column.values | column.offsets | column.codes.value_or(0)) % 8 != 0)
        file_->damaged("a buffer is not aligned");
    }
  }

  std::string describe() const override { return "segment"; }
  const std::vector<Field>& fields() const override { return fields_; }
  const std::vector<RowRange>& parts() const override { return zones_; }
  bool is_in_memory() const override { return false; }
  Bounds bounds(size_t part, size_t field) const override { return columns_[field].bounds[part]; }
  std::unique_ptr<ColumnCursor> open(size_t part, size_t field, size_t& bytes_read) const override {
    return std::make_unique<Cursor>(*this, part, field, bytes_read);
  }

 private:
  class Cursor final : public ColumnCursor {
   public:
    Cursor(const SegmentTable& table, size_t zone, size_t field, size_t& bytes_read)
        : table_(table),
          file_(*table.file_),
          column_(table.columns_[field]),
          zone_(table.zones_[zone]),
          field_(field),
          bytes_read_(bytes_read) {}

    Vector read(RowRange rows, const Selection* chosen) override {
      if (!version_) version_ = file_.look_again();
      if (column_.type.is_string() && !column_.codes) return read_strings(rows, chosen);
      const Vector all = column_.codes ? read_codes(rows) : read_fixed(rows);
      bytes_read_ += all.row_bytes();
      return only_chosen(all, chosen);
    }

   private:
    Buffer borrowed(size_t start, RowRange rows, size_t width) const {
      return Buffer::borrow(file_.checked(start + (rows.begin * width), rows.size() * width),
                            table_.file_);
    }

    Buffer unpacked(size_t start, RowRange rows, bool invert) const {
      const size_t first = rows.begin / 8;
      const uint8_t* bits = file_.checked(start + first, ((rows.end + 7) / 8) - first);
      Buffer bytes = Buffer::allocate(rows.size());
      unpack_bits(bits, rows.begin % 8, rows.size(), invert, bytes.as());
      return bytes;
    }

    Buffer mask_of(RowRange rows) const {
      return column_.validity ? unpacked(*column_.validity, rows, true) : Buffer();
    }

    Vector read_fixed(RowRange rows) const {
      Buffer values = column_.type.kind == Kind::kBool
                          ? unpacked(column_.values, rows, false)
                          : borrowed(column_.values, rows, column_.type.width());
      return Vector::flat(column_.type, rows.size(), std::move(values), mask_of(rows));
    }

    Vector read_codes(RowRange rows) {
      if (!kept_) kept_ = keep({0, column_.num_entries});
      Buffer codes = borrowed(*column_.codes, rows, sizeof(uint32_t));
      const uint32_t highest = vectorized(
          [](const uint32_t* in, size_t size) {
            uint32_t most = 0;
            for (size_t i = 0; i < size; ++i) most = std::max(most, in[i]);
            return most;
          },
          codes.as<const uint32_t>(), rows.size());
      if (highest >= column_.num_entries) file_.damaged("a code is outside its dictionary");
      return Vector::encoded(kept_, rows.size(), std::move(codes));
    }

    Vector read_strings(RowRange rows, const Selection* chosen) {
      const Buffer offsets = borrowed(column_.offsets, {rows.begin, rows.end + 1}, sizeof(size_t));
      const size_t bytes = offsets.as<size_t>()[rows.size()] - offsets.as<size_t>()[0];
      const size_t count = chosen != nullptr ? chosen->count() : rows.size();
      bytes_read_ += (bytes / rows.size() + sizeof(size_t)) * count;
      if (!kept_ && bytes >= kLongValue * rows.size()) {
        // Keeping checks the whole zone, so the rows must be spread over many of its blocks anyway.
        const size_t rows_per_block = SegmentFile::kBlockSize / (bytes / rows.size());
        const bool is_dense = count * std::max<size_t>(2 * rows_per_block, 8) >= zone_.size();
        kept_ = is_dense ? keep(zone_) : table_.find_kept(*version_, field_, zone_);
      }
      if (!kept_) return make_strings(rows, chosen);
      return only_chosen(kept_->slice(rows.begin - zone_.begin, rows.size()), chosen);
    }

    Vector make_strings(RowRange rows, const Selection* chosen) const {
      const Buffer held = borrowed(column_.offsets, {rows.begin, rows.end + 1}, sizeof(size_t));
      const auto* offsets = held.as<const size_t>();
      const size_t first = offsets[0];
      const size_t last = offsets[rows.size()];
      // Arrow's footer follows the text, so reading a little past it is safe.
      const bool fits = first <= last && last <= file_.size() &&
                        column_.values + last + StringRef::kOverread <= file_.size();
      if (!fits) file_.damaged("a value lies outside it");
      if (chosen == nullptr) {
        file_.checked(column_.values + first, last - first);
      } else if (!file_.is_checked(column_.values + first, last - first)) {
        chosen->for_each([&](size_t row) {
          file_.checked(column_.values + offsets[row], offsets[row + 1] - offsets[row]);
        });
      }
      const size_t count = chosen != nullptr ? chosen->count() : rows.size();
      Buffer strings = Buffer::of<StringRef>(count);
      auto* next = strings.as<StringRef>();
      const auto* text = reinterpret_cast<const char*>(file_.unchecked(column_.values));
      const auto add = [&next, text, offsets, last, this](size_t row) {
        if (offsets[row] > offsets[row + 1] || offsets[row + 1] > last) [[unlikely]]
          file_.damaged("a value lies outside it");
        *next++ = StringRef::from_padded(text + offsets[row], offsets[row + 1] - offsets[row]);
      };
      Buffer mask = mask_of(rows);
      if (chosen == nullptr) {
        for (size_t row = 0; row < count; ++row) add(row);
      } else {
        chosen->for_each(add);
        if (mask) mask = chosen->apply(Vector::flat(kBoolType, rows.size(), mask)).values_buffer();
      }
      return Vector::flat(column_.type, count, std::move(strings), std::move(mask), table_.file_);
    }

    Dictionary keep(RowRange rows) const {
      if (Dictionary found = table_.find_kept(*version_, field_, rows)) return found;
      auto made = std::make_shared<const Vector>(make_strings(rows, nullptr));
      const std::scoped_lock lock(table_.mutex_);
      return table_.kept_.try_emplace({field_, rows.begin}, std::move(made)).first->second;
    }

    const SegmentTable& table_;
    const SegmentFile& file_;
    const SegmentColumn& column_;
    RowRange zone_;
    size_t field_;
    size_t& bytes_read_;
    std::optional<int64_t> version_;
    /// The dictionary, or the zone's long values.
    Dictionary kept_;
  };

  Dictionary find_kept(int64_t version, size_t field, RowRange rows) const {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(kept_version_, version) != version) kept_.clear();
    const auto found = kept_.find({field, rows.begin});
    return found == kept_.end() ? nullptr : found->second;
  }

  std::shared_ptr<const SegmentFile> file_;
  std::vector<SegmentColumn> columns_;
  std::vector<Field> fields_;
  std::vector<RowRange> zones_;
  mutable std::mutex mutex_;
  /// By field and first row.
  mutable std::map<std::pair<size_t, size_t>, Dictionary> kept_;
  mutable int64_t kept_version_ = 0;
};

}  // namespace

TablePtr segment_table(std::shared_ptr<const SegmentFile> file, size_t num_rows, size_t zone_rows,
                       std::vector<SegmentColumn> columns) {
  return std::make_shared<SegmentTable>(std::move(file), num_rows, zone_rows, std::move(columns));
}

}  // namespace kote::stored
