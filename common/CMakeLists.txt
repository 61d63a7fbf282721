# An object library, so that its code is part of each static library that links it. The install ships one of those.
add_library(spirv_validator OBJECT spirv_validator.cpp)
target_include_directories(spirv_validator INTERFACE .)
target_link_libraries(spirv_validator PUBLIC Preheat::sdk PRIVATE SPIRV-Tools-static)
