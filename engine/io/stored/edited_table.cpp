#include "io/stored/edited_table.h"

#include "column/concat.h"
#include "io/stored/value_bounds.h"

namespace kote::stored {
namespace {

/// Which of the ascending `rows` lie in `range`.
RowRange places_within(const std::vector<int64_t>& rows, RowRange range) {
  const auto before = [&](size_t row) -> size_t {
    return std::ranges::lower_bound(rows, static_cast<int64_t>(row)) - rows.begin();
  };
  return {before(range.begin), before(range.end)};
}

class EditedTable final : public Table {
 public:
  EditedTable(TablePtr base, Edits edits) : base_(std::move(base)), edits_(std::move(edits)) {
    for (size_t part = 0; part < base_->parts().size(); ++part) {
      const RowRange rows = base_->parts()[part];
      const RowRange gone = places_within(edits_.deleted, rows);
      if (gone.size() == rows.size()) continue;
      parts_.push_back({rows.begin - gone.begin, rows.end - gone.end});
      base_parts_.push_back(part);
    }
    size_t num_gone = 0;
    for (int64_t& row : edits_.replaced) {
      while (num_gone < edits_.deleted.size() && edits_.deleted[num_gone] < row) ++num_gone;
      row -= static_cast<int64_t>(num_gone);
    }
  }

  std::string describe() const override { return base_->describe(); }
  const std::vector<Field>& fields() const override { return base_->fields(); }
  const std::vector<RowRange>& parts() const override { return parts_; }
  bool is_in_memory() const override { return base_->is_in_memory(); }

  Bounds bounds(size_t part, size_t field) const override {
    Bounds bounds = base_->bounds(base_parts_[part], field);
    const RowRange places = places_within(edits_.replaced, parts_[part]);
    if (places.size() == 0) return bounds;
    return bounds_of_both(std::move(bounds), bounds_of_values(replacements(field, places)));
  }

  std::unique_ptr<ColumnCursor> open(size_t part, size_t field, size_t& bytes_read) const override {
    return std::make_unique<Cursor>(*this, field,
                                    base_->open(base_parts_[part], field, bytes_read));
  }

 private:
  class Cursor final : public ColumnCursor {
   public:
    Cursor(const EditedTable& table, size_t field, std::unique_ptr<ColumnCursor> base)
        : table_(table), edits_(table.edits_), field_(field), base_(std::move(base)) {}

    Vector read(RowRange rows, const Selection* chosen) override {
      const RowRange places = places_within(edits_.replaced, rows);
      if (places.size() == 0) return read_remaining(rows, chosen);
      const Vector old = read_remaining(rows, nullptr);
      const bool stays_encoded =
          old.is_encoded() && old.entries().size() + edits_.replacements.num_rows <= 4 * old.size();
      const Vector all =
          stays_encoded ? recoded(old, rows, places) : overwritten(old, rows, places);
      return only_chosen(all, chosen);
    }

   private:
    Vector read_remaining(RowRange rows, const Selection* chosen) {
      const RowRange spanned{table_.base_row(rows.begin), table_.base_row(rows.end - 1) + 1};
      if (spanned.size() == rows.size()) return base_->read(spanned, chosen);
      const Buffer flags = Buffer::allocate(spanned.size());
      std::memset(flags.as(), 1, spanned.size());
      const RowRange gone = places_within(edits_.deleted, spanned);
      for (size_t i = gone.begin; i < gone.end; ++i)
        flags.as()[edits_.deleted[i] - spanned.begin] = 0;
      Selection remaining = Selection::from_bytes(flags.as(), spanned.size());
      if (chosen != nullptr) remaining = remaining.then(*chosen);
      return base_->read(spanned, &remaining);
    }

    /// The replacements become more entries, so that a filter still runs on the dictionary.
    Vector recoded(const Vector& old, RowRange rows, RowRange places) {
      if (old_entries_ != old.dictionary()) {
        old_entries_ = old.dictionary();
        entries_ = std::make_shared<const Vector>(
            concat(old.type(), {old.entries(), edits_.replacements.vectors[field_]}));
      }
      Buffer codes = Buffer::copy_of(old.codes(), old.size() * sizeof(uint32_t));
      for (size_t i = places.begin; i < places.end; ++i) {
        codes.as<uint32_t>()[edits_.replaced[i] - rows.begin] =
            static_cast<uint32_t>(old.entries().size() + edits_.slots[i]);
      }
      return Vector::encoded(entries_, old.size(), std::move(codes));
    }

    Vector overwritten(const Vector& old, RowRange rows, RowRange places) const {
      const Vector& fresh = edits_.replacements.vectors[field_];
      const size_t width = old.type().width();
      const bool has_mask = old.stored().mask() != nullptr || fresh.mask() != nullptr;
      Buffer values = Buffer::allocate(old.size() * width);
      Buffer mask = has_mask ? Buffer::allocate(old.size()) : Buffer();
      flatten_into(old, values.as(), mask.as());
      for (size_t i = places.begin; i < places.end; ++i) {
        const size_t row = edits_.replaced[i] - rows.begin;
        const size_t slot = edits_.slots[i];
        std::memcpy(values.as() + (row * width), fresh.data<char>() + (slot * width), width);
        if (has_mask) mask.as()[row] = fresh.mask() != nullptr ? fresh.mask()[slot] : 0;
      }
      return Vector::flat(old.type(), old.size(), std::move(values), std::move(mask),
                          share_text(std::array{old, fresh}));
    }

    const EditedTable& table_;
    const Edits& edits_;
    size_t field_;
    std::unique_ptr<ColumnCursor> base_;
    Dictionary old_entries_;
    Dictionary entries_;
  };

  size_t base_row(size_t row) const {
    const std::vector<int64_t>& deleted = edits_.deleted;
    const auto is_earlier = [&](const int64_t& gone) {
      return static_cast<size_t>(gone - (&gone - deleted.data())) <= row;
    };
    return row + (std::ranges::partition_point(deleted, is_earlier) - deleted.begin());
  }

  Vector replacements(size_t field, RowRange places) const {
    return gather(edits_.replacements.vectors[field],
                  std::span(edits_.slots).subspan(places.begin, places.size()));
  }

  TablePtr base_;
  /// Here `replaced` is numbered among the rows that remain.
  Edits edits_;
  std::vector<RowRange> parts_;
  std::vector<size_t> base_parts_;
};

bool ascend_below(const std::vector<int64_t>& rows, size_t end) {
  return std::ranges::adjacent_find(rows, std::greater_equal()) == rows.end() &&
         (rows.empty() || (rows.front() >= 0 && std::cmp_less(rows.back(), end)));
}

}  // namespace

TablePtr edited_table(TablePtr base, Edits edits) {
  const auto is_held = [&](size_t slot) { return slot < edits.replacements.num_rows; };
  if (!ascend_below(edits.deleted, base->num_rows()) ||
      !ascend_below(edits.replaced, base->num_rows()) ||
      edits.slots.size() != edits.replaced.size() || !std::ranges::all_of(edits.slots, is_held)) {
    fail<SourceError>("the edits of a stored table do not fit its rows");
  }
  return std::make_shared<EditedTable>(std::move(base), std::move(edits));
}

}  // namespace kote::stored
