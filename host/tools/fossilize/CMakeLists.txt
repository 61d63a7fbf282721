find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_package(ZLIB REQUIRED)

set(generator ${CMAKE_CURRENT_SOURCE_DIR}/generate_keys.py)
set(shared ${PROJECT_SOURCE_DIR}/host/vulkan/create_info)
add_custom_command(
    OUTPUT keys.cpp
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${shared} ${Python3_EXECUTABLE} -B ${generator} ${VULKAN_REGISTRY} keys.cpp
    DEPENDS ${generator} ${shared}/generate_registry.py ${VULKAN_REGISTRY}
    VERBATIM
)

preheat_host_folder(
    SOURCES archives.cpp create_infos.cpp export.cpp import.cpp json_writer.cpp ${CMAKE_CURRENT_BINARY_DIR}/keys.cpp
    USES files precompile
)
target_link_libraries(host_fossilize PRIVATE Boost::json OpenSSL::Crypto ZLIB::ZLIB)
