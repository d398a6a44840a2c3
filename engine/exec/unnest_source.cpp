#include "exec/unnest_source.h"

#include "column/gather.h"
#include "column/missing.h"
#include "exec/pipeline.h"
#include "expr/sql/packed_nested.h"

namespace kote {
namespace {

/// Its inputs are each list's elements, then their position, then the outputs of the lane below.
class UnnestReader final : public Reader {
 public:
  UnnestReader(const Unnest& node, Pipeline& below, size_t batch_rows)
      : node_(node), below_(below, 0), batch_rows_(batch_rows), lists_(node.lists.size()) {}

  std::optional<size_t> find_input(const ExprPtr& expr) override {
    if (!expr->is_column()) return std::nullopt;
    for (size_t i = 0; i < lists_.size(); ++i) {
      if (node_.lists[i].column->column == expr->column) return i;
    }
    return expr->column == node_.position->column ? lists_.size() : 1 + below_.add_output(expr);
  }

  void start_morsel(size_t morsel) override {
    below_.start_morsel(morsel);
    row_ = num_rows_ = 0;
    position_ = 0;
  }

  size_t next_batch() override {
    const Buffer rows = Buffer::of<uint32_t>(batch_rows_);
    const Buffer positions = Buffer::of<int64_t>(batch_rows_);
    size_t size = 0;
    while (size == 0) {
      if (row_ == num_rows_ && !unpack_next()) return 0;
      for (; row_ < num_rows_ && size < batch_rows_; ++row_, position_ = 0) {
        const int64_t longest = longest_at(row_);
        for (; position_ < longest && size < batch_rows_; ++position_, ++size) {
          rows.as<uint32_t>()[size] = static_cast<uint32_t>(row_);
          positions.as<int64_t>()[size] = position_;
        }
        if (position_ < longest) break;
      }
    }
    rows_ = Vector::flat(Type{Kind::kUInt32}, size, rows);
    positions_ = Vector::flat(kInt64Type, size, positions);
    return size;
  }

  Vector read(size_t input, const Selection* chosen) override {
    const Vector rows = only_chosen(rows_, chosen);
    const std::span<const uint32_t> sources(rows.data<uint32_t>(), rows.size());
    if (input > lists_.size()) return gather(below_.output(input - 1), sources);
    Vector positions = only_chosen(positions_, chosen);
    if (input == lists_.size()) return positions;

    const auto& [offsets, elements] = lists_[input];
    if (elements.size() == 0) return Vector::missing(elements.type(), rows.size());
    const Buffer places = Buffer::of<int64_t>(rows.size());
    const Buffer is_past_end = Buffer::allocate(rows.size());
    for (size_t i = 0; i < sources.size(); ++i) {
      const int64_t place = offsets.as<int64_t>()[sources[i]] + positions.data<int64_t>()[i];
      is_past_end.as()[i] = place >= offsets.as<int64_t>()[sources[i] + 1] ? 1 : 0;
      places.as<int64_t>()[i] = is_past_end.as()[i] != 0 ? 0 : place;
    }
    const Vector found =
        gather(elements, std::span<const int64_t>(places.as<int64_t>(), rows.size()));
    return lists_.size() == 1 ? found : mark_missing(found, is_past_end);
  }

 private:
  bool unpack_next() {
    if (!below_.next_batch()) return false;
    for (size_t i = 0; i < lists_.size(); ++i) {
      const sql::SqlType element{.engine = node_.lists[i].column->type};
      lists_[i] = sql::unpack_lists(below_.output(i),
                                    {.family = sql::Family::kList, .children = {element}});
    }
    row_ = 0;
    num_rows_ = below_.size();
    return true;
  }

  int64_t longest_at(size_t row) const {
    int64_t longest = 0;
    for (const sql::UnpackedLists& each : lists_) {
      const auto* offsets = each.offsets.as<int64_t>();
      longest = std::max(longest, offsets[row + 1] - offsets[row]);
    }
    return longest;
  }

  const Unnest& node_;
  Lane below_;
  size_t batch_rows_;
  /// Of the batch below. The elements of row `row_` before `position_` have been passed on.
  std::vector<sql::UnpackedLists> lists_;
  size_t num_rows_ = 0;
  size_t row_ = 0;
  int64_t position_ = 0;
  Vector rows_;
  Vector positions_;
};

class UnnestSource final : public Source {
 public:
  UnnestSource(const Plan& plan, Run& run) : plan_(plan), below_(plan.input(), plan.exprs(), run) {}

  size_t num_morsels() const override { return below_.num_morsels(); }
  std::optional<size_t> rows_before(size_t /*morsel*/) const override { return std::nullopt; }
  size_t max_rows() const override { return SIZE_MAX; }
  std::unique_ptr<Reader> open(size_t batch_rows) const override {
    return std::make_unique<UnnestReader>(*plan_.as<Unnest>(), below_, batch_rows);
  }
  void verify() const override { below_.verify(); }

 private:
  Plan plan_;
  mutable Pipeline below_;
};

}  // namespace

std::unique_ptr<Source> unnest_source(const Plan& plan, Run& run) {
  return std::make_unique<UnnestSource>(plan, run);
}

}  // namespace kote
