#pragma once
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace preheat::platform {

// Returns the command line that other processes see, from argv[0] on. Under Wine it is that of the Windows program.
std::vector<std::string> own_arguments();
std::map<std::string, std::string> own_variables();
// Finds a function of the program or of a library that it links. Returns null if there is none.
void (*global_function(const char* name))();
// [before there is a second thread]
void set_variable(const std::string& name, const std::string& value);

// From now on this process, with all its later threads, gets the processor and the disk only when no other process
// wants them. It cannot be undone, so nothing may wait for the process. [before there is a second thread]
void run_only_when_idle();

// `step` runs when the program calls exit(), while the other threads still run.
void at_exit(void (*step)());
// If the main thread calls this and later exit(), `step` runs before any step of at_exit() and any static destructor.
// Only the first such call counts. Returns false on another thread.
bool at_start_of_exit(void (*step)());
// `in_child` runs in the copy that fork() makes, which has none of the other threads.
void after_fork(void (*in_child)());

// A signal for this thread waits until `step` has returned, unless a fault has caused it. Threads that `step` starts,
// and theirs, never get such a signal: a game expects its signals on threads that it knows.
void without_signals(const std::function<void()>& step);

// libarchive converts names to the locale's encoding, and drops those that do not fit. This gives UTF-8 to the calling
// thread alone, until the result is destroyed, since the process's locale is the game's.
[[nodiscard]] std::shared_ptr<void> scoped_utf8_locale();

} // namespace preheat::platform
