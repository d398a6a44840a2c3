#pragma once

namespace kote {

/// For code that waits, and is not handed the run. Throws if the run whose task this thread is in
/// has been stopped. False if the thread is in none.
bool check_current_run();

}  // namespace kote
