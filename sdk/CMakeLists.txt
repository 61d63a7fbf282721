add_library(preheat_sdk INTERFACE)
add_library(Preheat::sdk ALIAS preheat_sdk)
target_include_directories(preheat_sdk INTERFACE include)
install(DIRECTORY include/preheat DESTINATION include)

include(cmake/PreheatPlugin.cmake)
add_subdirectory(examples)
