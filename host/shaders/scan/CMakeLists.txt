preheat_host_folder(
    SOURCES bounds.cpp game_files.cpp input.cpp nearby_files.cpp pack_source.cpp pack_visitor.cpp scanner.cpp
            siblings.cpp unpacking_reader.cpp walk.cpp
    USES base platform plugins
)
