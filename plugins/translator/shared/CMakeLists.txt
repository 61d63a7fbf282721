add_library(translator_shared STATIC passes.cpp text.cpp)
target_include_directories(translator_shared INTERFACE .)
target_link_libraries(translator_shared PUBLIC Preheat::sdk spirv_validator PRIVATE SPIRV-Tools-opt)
