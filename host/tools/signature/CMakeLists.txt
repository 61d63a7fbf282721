preheat_host_folder(SOURCES encoding.cpp keys.cpp signature.cpp USES platform)
# The name of the shared library differs between distributions.
preheat_find_static(sodium libsodium)
target_compile_definitions(host_signature PRIVATE SODIUM_STATIC)
target_link_libraries(host_signature PRIVATE Boost::headers static::sodium)
