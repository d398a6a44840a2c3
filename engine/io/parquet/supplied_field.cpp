#include "io/parquet/supplied_field.h"

#include "column/concat.h"
#include "column/stopping.h"

namespace kote {
namespace {

class SuppliedCursor final : public ColumnCursor {
 public:
  SuppliedCursor(const SuppliedField& source, size_t file, size_t row_group, size_t first_row)
      : source_(source), file_(file), row_group_(row_group), held_{first_row, first_row} {}

  Vector read(RowRange rows, const Selection* chosen) override {
    std::vector<Vector> pieces;
    for (size_t row = rows.begin; row < rows.end; row += pieces.back().size()) {
      while (held_.end <= row) take_batch();
      pieces.push_back(batch_->slice(row - held_.begin, std::min(rows.end, held_.end) - row));
    }
    Vector all = pieces.size() == 1 ? pieces[0] : concat(source_.field.type, std::move(pieces));
    return chosen != nullptr ? chosen->apply(all) : all;
  }

 private:
  void take_batch() {
    check_current_run();
    if (!batches_) batches_ = source_.open(file_, row_group_);
    batch_ = batches_();
    if (!batch_) fail<SourceError>("column '", source_.field.name, "' has too few values");
    if (batch_->type() != source_.field.type) fail(source_.field.name, " came in another type");
    held_ = {held_.end, held_.end + batch_->size()};
  }

  const SuppliedField& source_;
  size_t file_;
  size_t row_group_;
  SuppliedField::Batches batches_;
  ArrayPtr batch_;
  RowRange held_;
};

}  // namespace

std::unique_ptr<ColumnCursor> SuppliedField::cursor(size_t file, size_t row_group,
                                                    size_t first_row) const {
  return std::make_unique<SuppliedCursor>(*this, file, row_group, first_row);
}

}  // namespace kote
