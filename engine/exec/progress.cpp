#include "exec/progress.h"

#include "exec/row_guess.h"

namespace kote {

void Progress::expect(const Plan& plan) { expect(guess_rows(plan).scanned); }

}  // namespace kote
