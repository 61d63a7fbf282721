find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(generator ${CMAKE_CURRENT_SOURCE_DIR}/create_info/generate_registry.py)
add_custom_command(
    OUTPUT registry.cpp
    COMMAND Python3::Interpreter ${generator} ${VULKAN_REGISTRY} ${SPIRV_GRAMMAR} registry.cpp
    DEPENDS ${generator} ${VULKAN_REGISTRY} ${SPIRV_GRAMMAR}
)

set(generator ${CMAKE_CURRENT_SOURCE_DIR}/device/generate_dispatch_table.py)
set(shared ${CMAKE_CURRENT_SOURCE_DIR}/create_info)
set(dispatch_table ${CMAKE_CURRENT_BINARY_DIR}/generated/host/vulkan/device/dispatch_table.hpp)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/generated/host/vulkan/device)
add_custom_command(
    OUTPUT ${dispatch_table}
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${shared} ${Python3_EXECUTABLE} -B ${generator} ${VULKAN_REGISTRY}
            ${dispatch_table}
    DEPENDS ${generator} ${shared}/generate_registry.py ${VULKAN_REGISTRY}
    VERBATIM
)

preheat_host_folder(
    SOURCES create_info/chain_copy.cpp create_info/described_objects.cpp create_info/description.cpp
            create_info/object_tracker.cpp create_info/recorder.cpp
            create_info/used_state.cpp create_info/validate.cpp device/driver_variables.cpp device/enable_features.cpp
            device/open_device.cpp device/physical_device.cpp device/results.cpp device/shader_extensions.cpp
            device/state_support.cpp device/support.cpp pipelines/cache_data.cpp
            pipelines/derived_layouts.cpp pipelines/generic_form.cpp pipelines/similar_data.cpp
            pipelines/draft.cpp pipelines/dynamic_state.cpp pipelines/invariance.cpp pipelines/layouts.cpp
            pipelines/library_split.cpp pipelines/object_factory.cpp pipelines/pipeline_cache.cpp pipelines/plan.cpp
            pipelines/recorded_split.cpp pipelines/replay.cpp pipelines/shader_stages.cpp pipelines/state_templates.cpp
            reflection/shader_reflection.cpp reflection/spirv_constants.cpp reflection/spirv_declarations.cpp
            reflection/spirv_instructions.cpp reflection/spirv_resources.cpp reflection/spirv_uses.cpp
            pipelines/pipeline_kind.cpp ${CMAKE_CURRENT_BINARY_DIR}/registry.cpp ${dispatch_table}
    USES store
)
target_link_libraries(host_vulkan PUBLIC Vulkan::Headers PRIVATE spirv-cross-core)
target_include_directories(host_vulkan PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated)
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
    target_compile_options(host_vulkan PUBLIC "SHELL:-include ${shared}/typed_handles.hpp")
endif()
