// For the command only: a library must leave signals and the terminal to the game.
#pragma once

namespace preheat::platform {

// From now on the first Ctrl-C, hang-up or request to terminate only makes interrupted() true.
void catch_interrupts();
bool interrupted();

// 0 if standard error is no terminal.
unsigned terminal_columns();

} // namespace preheat::platform
