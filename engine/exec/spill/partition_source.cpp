#include "exec/spill/partition_source.h"

namespace kote {
namespace {

class PartitionSource final : public Source {
 public:
  PartitionSource(size_t count, OpenPartition open, std::vector<ExprPtr> columns, size_t max_rows)
      : count_(count), open_(std::move(open)), columns_(std::move(columns)), max_rows_(max_rows) {
    for (size_t i = 0; i < columns_.size(); ++i) outputs_.emplace(columns_[i]->column, i);
  }

  size_t num_morsels() const override { return count_; }
  std::optional<size_t> rows_before(size_t /*morsel*/) const override { return std::nullopt; }
  size_t max_rows() const override { return max_rows_; }
  void verify() const override {}
  std::unique_ptr<Reader> open(size_t /*batch_rows*/) const override {
    return std::make_unique<PartitionReader>(*this);
  }

 private:
  class PartitionReader final : public Reader {
   public:
    explicit PartitionReader(const PartitionSource& source) : source_(source) {}

    std::optional<size_t> find_input(const ExprPtr& expr) override {
      const auto found = source_.outputs_.find(expr->column);
      return found != source_.outputs_.end() ? std::optional(found->second) : std::nullopt;
    }
    void start_morsel(size_t morsel) override {
      close();
      pipeline_ = source_.open_(morsel, source_.columns_);
      lane_ = std::make_unique<Lane>(*pipeline_, 0);
      if (!lane_->next_morsel()) close();
    }
    size_t next_batch() override {
      while (lane_ && !lane_->next_batch()) {
        if (!lane_->next_morsel()) close();
      }
      return lane_ ? lane_->size() : 0;
    }
    Vector read(size_t input, const Selection* chosen) override {
      return only_chosen(lane_->output(input), chosen);
    }

   private:
    void close() {
      lane_ = nullptr;
      pipeline_ = nullptr;
    }

    const PartitionSource& source_;
    std::unique_ptr<Pipeline> pipeline_;
    std::unique_ptr<Lane> lane_;
  };

  size_t count_;
  OpenPartition open_;
  std::vector<ExprPtr> columns_;
  std::unordered_map<ColumnId, size_t> outputs_;
  size_t max_rows_;
};

}  // namespace

std::unique_ptr<Source> partition_source(size_t count, OpenPartition open,
                                         std::vector<ExprPtr> columns, size_t max_rows) {
  return std::make_unique<PartitionSource>(count, std::move(open), std::move(columns), max_rows);
}

}  // namespace kote
