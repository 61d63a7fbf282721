// bench_unpack_lz4 BUNDLE reads and decompresses every block of a Unity bundle, and does nothing else.
// It knows only the bundles of unity_bundles.py: version 8, with an uncompressed table at byte 64.
#include <boost/endian/conversion.hpp>
#include <lz4.h>

#include <cstdio>
#include <fstream>
#include <vector>

int main(int count, char** words) {
    std::ifstream file{count == 2 ? words[1] : "", std::ios::binary};
    const auto number = [&](size_t offset) {
        unsigned char bytes[4]{};
        file.seekg(static_cast<std::streamoff>(offset)).read(reinterpret_cast<char*>(bytes), sizeof bytes);
        return static_cast<int>(boost::endian::load_big_u32(bytes));
    };
    constexpr size_t table = 64;
    const auto table_bytes = static_cast<size_t>(number(38));
    std::vector<unsigned char> rows(static_cast<size_t>(number(table + 16)) * 10);
    file.read(reinterpret_cast<char*>(rows.data()), std::ssize(rows));
    file.seekg(static_cast<std::streamoff>(table + table_bytes));

    std::vector<char> packed(1 << 20);
    std::vector<char> plain(1 << 20);
    long long plain_bytes = 0;
    for (size_t row = 0; row != rows.size(); row += 10) {
        const auto size = static_cast<int>(boost::endian::load_big_u32(&rows[row + 4]));
        if (size > std::ssize(packed) || !file.read(packed.data(), size)) {
            return 1;
        }
        plain_bytes += LZ4_decompress_safe(packed.data(), plain.data(), size, static_cast<int>(plain.size()));
    }
    std::printf("%lld\n", plain_bytes);
    return file ? 0 : 1;
}
