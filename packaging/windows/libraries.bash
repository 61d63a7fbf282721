#!/usr/bin/env bash
# The part of packaging/libraries/install that only Windows has: the libraries that Linux takes from the system, and
# the programs that the tests run.
# shellcheck disable=SC2154,SC2164 # It is sourced, and has that script's variables and options.

# mend FILE EXPRESSION edits a source with sed, and leaves it alone if that is done.
mend() {
    sed -E "$2" "$1" >"$build/mended"
    cmake -E copy_if_different "$build/mended" "$1"
}

# GCC 12.2 makes a path of a std::string byte by byte, although it gives UTF-8 back. This makes it read UTF-8.
mend_paths() {
    local header
    header=$(x86_64-w64-mingw32-g++-posix -print-file-name=include/c++/bits/fs_path.h)
    mkdir -p "$prefix/mended/bits"
    sed 's/struct _UCvt : std::codecvt<wchar_t, char, std::mbstate_t>/struct _UCvt : std::codecvt_utf8_utf16<wchar_t>/' \
        "$header" >"$build/fs_path.h"
    cmake -E copy_if_different "$build/fs_path.h" "$prefix/mended/bits/fs_path.h"
}

# SQLite's own tools join its sources into one file.
join_sqlite() {
    cd "$cache/sources/sqlite3"
    if [[ ! -f .joined ]]; then
        make --silent -f Makefile.linux-gcc TOP=. sqlite3.c
        touch .joined
    fi
}

# Debian's archive leaves out what this makes.
generate_loader() {
    cd "$cache/sources/vulkan-loader"
    if [[ ! -f .generated ]]; then
        mkdir -p loader/generated
        python3 -B scripts/generate_source.py vulkan-headers/registry --api vulkan >generate.log
        touch .generated
    fi
}

# Only SHA-256 and Base64 are used.
build_openssl() {
    cd "$cache/sources/openssl"
    if [[ ! -f .configured ]]; then
        CC="ccache x86_64-w64-mingw32-gcc-posix" AR=x86_64-w64-mingw32-ar RANLIB=x86_64-w64-mingw32-ranlib CFLAGS=-O1 \
            ./Configure mingw64 no-{shared,module,dso,engine,legacy,tests,autoload-config,sock,ui-console,deprecated} \
            no-{aria,bf,blake2,camellia,cast,chacha,cmac,cmp,cms,comp,ct,des,dh,dsa,ec,idea,md4,mdc2,ocb,ocsp} \
            no-{poly1305,rc2,rc4,rmd160,scrypt,seed,siphash,siv,sm2,sm3,sm4,srp,ts,whirlpool} >configure.log
        touch .configured
    fi
    make --silent build_generated
    make --silent --jobs "$jobs" libcrypto.a
    mkdir -p "$prefix/include/openssl"
    cmake -E copy_if_different include/openssl/*.h "$prefix/include/openssl"
    cmake -E copy_if_different libcrypto.a "$prefix/lib"
}

install_windows_libraries() {
    mkdir -p "$prefix"/{lib,include}
    mend_paths
    # libarchive takes names to be in the locale's code page, and this C library has no locale with UTF-8.
    mend "$cache/sources/libarchive/libarchive/archive_string.c" \
        '/^get_current_(codepage|oemcp)/,/^}/s/locale = setlocale.*/return (CP_UTF8);/'
    # The loader ignores its variables in an elevated process, and Wine calls every process that. It is never shipped.
    mend "$cache/sources/vulkan-loader/loader/loader_environment.c" 's/return integrity_level >= .*/return false;/'
    (join_sqlite)
    (generate_loader)

    build_with_cmake "$here/../windows/libraries"
    build_with_cmake "$here/../windows/archives"
    build_with_cmake "$here/../windows/loader"
    (build_openssl)
}
