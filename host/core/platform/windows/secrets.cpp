#include "host/core/platform/secrets.hpp"

#include "host/core/platform/windows/system.hpp"

#include <sddl.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <cwchar>
#include <memory>

namespace preheat::platform {

void write_private_file(const std::filesystem::path& path, ByteView bytes) {
    // Only the owner, the system and the administrators have access, and nothing is inherited from the folder.
    PSECURITY_DESCRIPTOR access = nullptr;
    if (!ConvertStringSecurityDescriptorToSecurityDescriptorW(L"D:P(A;;FA;;;OW)(A;;FA;;;SY)(A;;FA;;;BA)",
                                                              SDDL_REVISION_1, &access, nullptr)) {
        fail_on(path, "written");
    }
    const std::unique_ptr<void, decltype(&LocalFree)> owner{access, LocalFree};
    SECURITY_ATTRIBUTES attributes{.nLength = sizeof(SECURITY_ATTRIBUTES), .lpSecurityDescriptor = access};
    Handle file{
        CreateFileW(path.c_str(), GENERIC_WRITE, 0, &attributes, CREATE_NEW, FILE_FLAG_OPEN_REPARSE_POINT, nullptr)};
    if (!file) {
        fail_on(path, "written");
    }
    if (!file.write(bytes) || !file.close()) {
        const int cause = last_error();
        file.close();
        DeleteFileW(path.c_str());
        fail_on(path, "written", cause);
    }
}

std::optional<std::string> read_password(const char* prompt) {
    HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
    DWORD before = 0;
    if (!GetConsoleMode(input, &before)) {
        std::array<char, 1024> line{};
        if (std::fgets(line.data(), line.size(), stdin) == nullptr) {
            return std::nullopt;
        }
        return std::string(line.data(), std::strcspn(line.data(), "\r\n"));
    }
    SetConsoleMode(input, before & ~DWORD{ENABLE_ECHO_INPUT});
    std::fputs(prompt, stderr);
    std::array<wchar_t, 1024> line{};
    DWORD size = 0;
    const bool is_read = ReadConsoleW(input, line.data(), line.size() - 1, &size, nullptr) && size != 0;
    SetConsoleMode(input, before);
    std::fputs("\n", stderr);
    return is_read ? std::optional{narrow(line.data(), std::wcscspn(line.data(), L"\r\n"))} : std::nullopt;
}

} // namespace preheat::platform
