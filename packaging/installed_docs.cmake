# Run at the install. A link into the source becomes one to the installed file, or else text that names the source's.
file(GLOB pages "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/share/doc/preheat/docs/*.md")
foreach(page IN LISTS pages)
    file(READ "${page}" text)
    string(REGEX REPLACE "\\]\\(\\.\\./config/" "](../../../preheat/" text "${text}")
    string(REGEX REPLACE "\\[(`[^]`]*/[^]`]*`)\\]\\(\\.\\./[a-z][^)]*\\)" "\\1 in the source" text "${text}")
    string(REGEX REPLACE "\\[([^][]*)\\]\\(\\.\\./([a-z][^)]*)\\)" "\\1 (`\\2` in the source)" text "${text}")
    file(WRITE "${page}" "${text}")
endforeach()
