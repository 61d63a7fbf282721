find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_library(pack_lister STATIC pack_lister.cpp)
target_include_directories(pack_lister INTERFACE .)
target_link_libraries(pack_lister PUBLIC Preheat::sdk)
add_executable(list_pack list_pack.cpp)
target_link_libraries(list_pack PRIVATE pack_lister ${CMAKE_DL_LIBS})
add_dependencies(list_pack container_godot container_unity)
foreach(target pack_lister list_pack)
    target_compile_options(${target} PRIVATE -O0)
endforeach()

foreach(name godot unity scan_engine_packs)
    add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
    set_tests_properties(
        ${name} PROPERTIES ENVIRONMENT "BUILD_FOLDER=${PROJECT_BINARY_DIR};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/faults"
    )
endforeach()

set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
add_custom_command(
    OUTPUT ${seeds}/written
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/write_seeds.py ${seeds}
    COMMAND ${CMAKE_COMMAND} -E touch ${seeds}/written
    DEPENDS godot_files.py pack_contents.py smolv.py unity_files.py write_seeds.py
)
add_custom_target(engine_pack_seeds DEPENDS ${seeds}/written)
