preheat_host_folder(
    OBJECTS
    SOURCES creation.cpp devices.cpp entry.cpp guest.cpp keeper.cpp ready_made.cpp shelf.cpp waits.cpp
    USES game
)

include(library.cmake)
