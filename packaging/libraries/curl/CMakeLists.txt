# A libcurl that knows only HTTP and HTTPS, for the command. The libcurl of a distribution has a name and symbol versions
# of its own, and loads some thirty other libraries at each start. SOURCES holds the unpacked archives.
cmake_minimum_required(VERSION 3.25)
project(Curl LANGUAGES C)
include(../describe.cmake)
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_UNITY_BUILD ON)

foreach(option BUILD_CURL_EXE BUILD_EXAMPLES BUILD_LIBCURL_DOCS BUILD_MISC_DOCS BUILD_SHARED_LIBS BUILD_TESTING
               CURL_BROTLI CURL_USE_LIBPSL CURL_USE_LIBSSH2 CURL_ZLIB CURL_ZSTD ENABLE_CURL_MANUAL ENABLE_UNIX_SOCKETS
               PICKY_COMPILER USE_LIBIDN2 USE_NGHTTP2)
    set(${option} OFF CACHE BOOL "" FORCE)
endforeach()
set(HTTP_ONLY ON CACHE BOOL "" FORCE)
foreach(part ALTSVC AWS COOKIES DOH FORM_API GETOPTIONS HSTS INSTALL KERBEROS_AUTH MIME NEGOTIATE_AUTH NETRC NTLM SRP
             WEBSOCKETS)
    set(CURL_DISABLE_${part} ON CACHE BOOL "" FORCE)
endforeach()

# The trusted certificates are looked for at run time. On Linux, whoever links this library also links OpenSSL.
set(CURL_CA_BUNDLE none CACHE STRING "" FORCE)
set(CURL_CA_PATH none CACHE STRING "" FORCE)
if(WIN32)
    set(CURL_USE_SCHANNEL ON CACHE BOOL "" FORCE)
    set(system_libraries secur32 crypt32 bcrypt iphlpapi ws2_32)
else()
    set(CURL_USE_OPENSSL ON CACHE BOOL "" FORCE)
    set(CURL_CA_FALLBACK ON CACHE BOOL "" FORCE)
    add_compile_options(-ffunction-sections -fdata-sections)
endif()

add_compile_options(-fmacro-prefix-map=${SOURCES}/=)
add_subdirectory(${SOURCES}/curl curl EXCLUDE_FROM_ALL)
install_library(libcurl_static)
install(DIRECTORY ${SOURCES}/curl/include/curl DESTINATION include FILES_MATCHING PATTERN *.h)
describe_module(libcurl 8.14.1 libcurl_static ${system_libraries})
install_licence(curl COPYING)
