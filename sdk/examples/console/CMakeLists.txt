# An emulator's translator, as a plugin file and as a library to link into the emulator. Copy this folder, and start with
# plugin.cpp. Besides Preheat it needs SPIRV-Headers.
cmake_minimum_required(VERSION 3.21...3.25)
if(NOT TARGET Preheat::sdk)
    project(ConsoleTranslator LANGUAGES CXX)
    find_package(Preheat 1.0 REQUIRED)
    find_path(SPIRV_HEADERS spirv/unified1/spirv.h REQUIRED)
    include_directories(SYSTEM ${SPIRV_HEADERS})
    set(CMAKE_CXX_STANDARD 20)
    set(CMAKE_POSITION_INDEPENDENT_CODE ON)
endif()

set(sources decode.cpp emit.cpp ir.cpp module.cpp pack.cpp)

# The plugin's file and the game differ, so the host could not tell that they hold one translator. This id does.
file(GLOB hashed CONFIGURE_DEPENDS *.cpp *.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${hashed})
set(code_id "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
foreach(file IN LISTS hashed)
    file(SHA256 ${file} file_hash)
    string(SHA256 code_id "${code_id} ${file_hash}")
endforeach()
set_source_files_properties(plugin.cpp PROPERTIES COMPILE_DEFINITIONS CONSOLE_CODE_ID="${code_id}")

add_library(console_core STATIC ${sources})
target_include_directories(console_core INTERFACE ..)
target_link_libraries(console_core PUBLIC Preheat::sdk)

# For `preheat precompile`: a file in the install's plugin folder.
preheat_add_plugin(translator_console plugin.cpp)
target_link_libraries(translator_console PRIVATE console_core)
set_target_properties(translator_console PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/preheat)
install(TARGETS translator_console DESTINATION lib/preheat)

# For the game: the same code, with an entry point of another name.
add_library(console_linked_in STATIC plugin.cpp)
target_compile_definitions(console_linked_in PRIVATE PREHEAT_ENTRY=console_translator)
target_link_libraries(console_linked_in PUBLIC console_core)
add_dependencies(console_linked_in translator_console)
