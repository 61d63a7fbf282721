add_library(preheat_sdk INTERFACE)
add_library(Preheat::sdk ALIAS preheat_sdk)
set_target_properties(preheat_sdk PROPERTIES EXPORT_NAME sdk)
target_include_directories(preheat_sdk INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

include(cmake/PreheatPlugin.cmake)
add_subdirectory(examples)
