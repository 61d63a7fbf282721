#pragma once
#include "files.hpp"

namespace demo {

// The files of the source folder shaders/, by name. The build puts them into the program.
Files shader_files();

} // namespace demo
