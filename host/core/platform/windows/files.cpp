#include "host/core/platform/files.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/platform/windows/system.hpp"

#include <algorithm>
#include <array>

namespace preheat::platform {
namespace {

BY_HANDLE_FILE_INFORMATION information_of(const Handle& file, const std::filesystem::path& path) {
    BY_HANDLE_FILE_INFORMATION information{};
    if (!file || !GetFileInformationByHandle(file.get(), &information)) {
        fail_on(path, "read");
    }
    return information;
}

uint64_t joined(DWORD high, DWORD low) {
    return uint64_t{high} << 32 | low;
}

} // namespace

InputFile::InputFile(std::filesystem::path path) : m_path(std::move(path)) {
    Handle file = open_file(m_path, GENERIC_READ);
    const bool is_on_disk = !file || GetFileType(file.get()) == FILE_TYPE_DISK;
    const auto information = is_on_disk ? information_of(file, m_path) : BY_HANDLE_FILE_INFORMATION{};
    if (!is_on_disk || (information.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) {
        fail("{}: cannot be read: not a regular file", m_path.string());
    }
    m_size = joined(information.nFileSizeHigh, information.nFileSizeLow);
    m_file = std::move(file);
}

size_t InputFile::read_at(uint64_t offset, char* buffer, size_t size) const {
    size_t filled = 0;
    for (DWORD got = 1; filled < size && got != 0; filled += got) {
        OVERLAPPED place{};
        place.Offset = static_cast<DWORD>(offset + filled);
        place.OffsetHigh = static_cast<DWORD>((offset + filled) >> 32);
        if (!ReadFile(handle_of(m_file), buffer + filled, std::min<size_t>(size - filled, 1 << 30), &got, &place) &&
            GetLastError() != ERROR_HANDLE_EOF) {
            fail_on(m_path, "read");
        }
    }
    return filled;
}

const bool has_executable_files = false;

bool is_possible_name(std::string_view name) {
    // A dot or a space at the end would be dropped, and after a colon comes a hidden part of another file.
    if (name.ends_with('.') || name.ends_with(' ') || name.find_first_of("<>:\"|") != name.npos) {
        return false;
    }
    std::string stem{name.substr(0, name.find('.'))};
    stem.erase(stem.find_last_not_of(' ') + 1);
    std::ranges::transform(stem, stem.begin(), [](char letter) { return letter >= 'A' ? letter | 0x20 : letter; });
    constexpr std::array devices{"con", "prn", "aux", "nul", "conin$", "conout$"};
    const bool is_port =
        stem.size() == 4 && (stem.starts_with("com") || stem.starts_with("lpt")) && stem[3] >= '0' && stem[3] <= '9';
    return !is_port && std::ranges::find(devices, stem) == devices.end();
}

FileState file_state(const std::filesystem::path& path) {
    const Handle file = open_file(path, FILE_READ_ATTRIBUTES);
    const BY_HANDLE_FILE_INFORMATION information = information_of(file, path);
    FILE_BASIC_INFO times{};
    if (!GetFileInformationByHandleEx(file.get(), FileBasicInfo, &times, sizeof times)) {
        fail_on(path, "read");
    }
    const uint64_t index = joined(information.nFileIndexHigh, information.nFileIndexLow);
    const uint64_t size = joined(information.nFileSizeHigh, information.nFileSizeLow);
    return {.identity = hash_of(uint64_t{information.dwVolumeSerialNumber}, index),
            .version = hash_of(index, size, times.LastWriteTime.QuadPart, times.ChangeTime.QuadPart),
            .size = size};
}

} // namespace preheat::platform
