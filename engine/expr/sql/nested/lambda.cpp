#include "expr/sql/nested/lambda.h"

#include <numeric>

#include "column/gather.h"
#include "expr/evaluator.h"
#include "expr/sql/packed_nested.h"
#include "expr/traverse.h"

namespace kote::sql {
namespace {

/// Its inputs are the element, its position, and the largest parts of the body that are the same
/// for all of a row's elements.
Evaluator evaluator_of(const Lambda& lambda) {
  SeenExprs varying{lambda.element.get(), lambda.position.get()};
  Rewriter([&](const ExprPtr& part) {
    const auto varies = [&](const ExprPtr& argument) { return varying.contains(argument.get()); };
    if (std::ranges::any_of(part->arguments, varies)) varying.insert(part.get());
    return part;
  })(lambda.body);
  return {lambda.body,
          [&](const ExprPtr& part) { return part->is_column() || !varying.contains(part.get()); }};
}

/// `captured` has each row's value of the inputs other than the element and its position.
Vector transform_lists(const Vector& lists, const SqlType& type, Arguments captured,
                       const Lambda& lambda, const Evaluator& body) {
  const auto [offsets, elements] = unpack_lists(lists, type);
  const std::span<const int64_t> bounds(offsets.as<int64_t>(), lists.size() + 1);
  const auto packed = [&](const Vector& values) {
    return pack_lists(bounds, values, {Family::kList}, flatten(lists).mask_buffer());
  };
  if (elements.size() == 0) return packed(elements);

  const Vector rows = Vector::allocate(kInt64Type, elements.size());
  const Vector positions = Vector::allocate(kInt64Type, elements.size());
  for (int64_t row = 0; row + 1 < std::ssize(bounds); ++row) {
    std::fill(rows.data<int64_t>() + bounds[row], rows.data<int64_t>() + bounds[row + 1], row);
    std::iota(positions.data<int64_t>() + bounds[row], positions.data<int64_t>() + bounds[row + 1],
              1);
  }
  std::vector<Vector> values;
  for (const Vector* next = captured.data(); const ExprPtr& input : body.inputs()) {
    if (input == lambda.element || input == lambda.position) {
      values.push_back(input == lambda.element ? elements : positions);
    } else {
      values.push_back(
          gather(*next++, std::span<const int64_t>(rows.data<int64_t>(), rows.size())));
    }
  }
  return packed(body(values, elements.size()));
}

}  // namespace

ExprPtr transform_list(const ExprPtr& list, const SqlType& type, const Lambda& lambda) {
  const Evaluator body = evaluator_of(lambda);
  std::vector<ExprPtr> arguments{list};
  const ExprPtr has_elements = call("ne", {list, literal(Vector::constant_text(""))});
  for (const ExprPtr& input : body.inputs()) {
    if (input != lambda.element && input != lambda.position)
      arguments.push_back(guarded(input, has_elements));
  }
  // It reads masks because a capture that is NULL need not make the list so.
  return call(std::make_shared<const Function>(Function{
                  .name = "list_transform",
                  .result_type = [](ArgumentTypes) { return kBytesType; },
                  .kernel =
                      [type, lambda, body](Arguments in, const Type&) {
                        return transform_lists(in[0], type, in.subspan(1), lambda, body);
                      },
                  .reads_masks = true,
                  .can_fail = lambda.body->can_fail,
              }),
              std::move(arguments));
}

}  // namespace kote::sql
