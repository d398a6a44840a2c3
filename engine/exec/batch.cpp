#include "exec/batch.h"

#include "column/cpu.h"
#include "column/gather.h"
#include "column/missing.h"

namespace kote {
namespace {

/// Booleans that are all alike become a constant, which spares a filter from looking at codes.
Vector simplify(Vector values) {
  if (!values.is_flat() || values.type() != kBoolType || values.mask() != nullptr) return values;
  const size_t num_true = count_flags(values.data<uint8_t>(), values.size());
  return num_true == 0 || num_true == values.size() ? values.repeat(0, values.size()) : values;
}

Buffer intersect(const Buffer& a, const Buffer& b, size_t size) {
  Buffer both = Buffer::allocate(size);
  vectorized(
      [](const uint8_t* left, const uint8_t* right, uint8_t* out, size_t count) {
        for (size_t i = 0; i < count; ++i) out[i] = left[i] & right[i];
      },
      a.as(), b.as(), both.as(), size);
  return both;
}

}  // namespace

Batch::Slot Batch::add(const ExprPtr& expr) {
  if (const auto found = slots_.find(expr.get()); found != slots_.end()) return found->second;
  if (expr->is_column() && column_slots_.contains(expr->column)) return column_slots_[expr->column];

  Step step{.expr = expr, .input = reader_.find_input(expr)};
  if (expr->is_column() && !step.input) fail("the column ", expr->name, " is not in this plan");
  bool is_own_root = step.input || expr->is_lookup();
  step.reads_text = is_own_root && expr->type.is_string();
  for (size_t i = 0; !step.input && i < expr->arguments.size(); ++i) {
    const Step& argument = steps_[step.arguments.emplace_back(add(expr->arguments[i]))];
    step.reads_text |= argument.reads_text;
    if (argument.root == kNoRoot) continue;
    is_own_root |= step.root != kNoRoot && step.root != argument.root;
    step.root = argument.root;
  }
  const Slot slot = steps_.size();
  if (is_own_root) step.root = slot;
  steps_.push_back(std::move(step));
  if (expr->is_column()) column_slots_[expr->column] = slot;
  return slots_[expr.get()] = slot;
}

void Batch::truncate(size_t num_slots) {
  for (; steps_.size() > num_slots; steps_.pop_back()) {
    slots_.erase(steps_.back().expr.get());
    column_slots_.erase(steps_.back().expr->column);
  }
}

void Batch::start(size_t size) {
  ++batch_number_;
  size_ = original_size_ = size;
  selections_.clear();
  combined_.reset();
  num_combined_ = 0;
}

const Vector& Batch::value(Slot slot) {
  Step& step = steps_[slot];
  if (step.batch_number != batch_number_) {
    step.value = {};  // Its memory, still in cache, can then serve the new value.
    step.value = compute(slot);
    step.batch_number = batch_number_;
    step.selections_applied = selections_.size();
    if (step.root == slot && step.value.is_encoded()) {
      if (step.dictionary.get() != &step.value.entries()) {
        step.dictionary = step.value.dictionary();
        step.dictionary_rows = 0;
      }
      step.dictionary_rows += size_;
    }
  }
  while (step.selections_applied < selections_.size()) {
    step.value = selections_[step.selections_applied++].apply(step.value);
  }
  return step.value;
}

Vector Batch::compute(Slot slot) {
  const Step& step = steps_[slot];
  if (step.expr->is_literal()) return step.expr->literal.slice(0, size_);
  if (step.input) {
    for (; num_combined_ < selections_.size(); ++num_combined_) {
      const Selection& next = selections_[num_combined_];
      combined_ = combined_ ? combined_->then(next) : next;
    }
    return reader_.read(*step.input, combined_ ? &*combined_ : nullptr);
  }
  if (computes_on_dictionaries_ && step.root != kNoRoot && step.root != slot) {
    const Vector& source = value(step.root);
    const Step& root = steps_[step.root];
    // Wait until rows have cost half of what the entries would, since few may ever use them.
    if (source.is_encoded() && 2 * root.dictionary_rows >= root.dictionary->size()) {
      if (const Dictionary entries = compute_entries(slot, root.dictionary))
        return entries->is_constant() ? entries->slice(0, size_) : source.with_entries(entries);
    }
  }
  std::vector<Vector> arguments;
  arguments.reserve(step.arguments.size());
  for (const Slot argument : step.arguments) arguments.push_back(value(argument));
  return evaluate(*step.expr, arguments);
}

Dictionary Batch::compute_entries(Slot slot, const Dictionary& dictionary) {
  Step& step = steps_[slot];
  if (step.root == slot) return dictionary;
  if (step.computed_for == dictionary) return step.entries;
  step.computed_for = dictionary;
  step.entries = nullptr;
  std::vector<Vector> arguments;
  arguments.reserve(step.arguments.size());
  for (const Slot argument : step.arguments) {
    if (steps_[argument].root == kNoRoot) {
      arguments.push_back(value(argument).repeat(0, dictionary->size()));
    } else if (const Dictionary entries = compute_entries(argument, dictionary)) {
      arguments.push_back(*entries);
    } else {
      return nullptr;
    }
  }
  try {
    step.entries =
        std::make_shared<const Vector>(simplify(decode(evaluate(*step.expr, arguments))));
  } catch (const DataError&) {
    return nullptr;  // No row need use the entry that failed.
  }
  return step.entries;
}

void Batch::keep(Selection rows) {
  if (rows.count() == size_) return;
  size_ = rows.count();
  selections_.push_back(std::move(rows));
}

void Batch::keep_where(std::span<const Slot> terms) {
  // While most rows pass, testing them all again is cheaper than dropping the others.
  Buffer passing;
  std::optional<Selection> pending;
  const auto drop_failed = [&] {
    if (pending) keep(*std::exchange(pending, std::nullopt));
    passing = {};
  };
  for (const Slot term : terms) {
    if (pending && (pending->count() < size_ / 4 || steps_[term].reads_text)) drop_failed();
    if (size_ == 0) return;
    if (pending && steps_[term].expr->can_fail) {
      try {
        value(term);
      } catch (const DataError&) {
        drop_failed();  // It may have failed only on those.
      }
    }
    const Vector& truth = value(term);
    if (truth.is_constant()) {
      if (truth.is_missing(0) || *truth.data<uint8_t>() == 0) return keep(Selection::none(size_));
      continue;
    }
    const Buffer flags = true_flags(flatten(truth));
    passing = passing ? intersect(passing, flags, size_) : flags;
    pending = Selection::from_bytes(passing.as(), size_);
    if (pending->count() == 0) break;
  }
  drop_failed();
}

}  // namespace kote
