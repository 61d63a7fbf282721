#include "host/core/platform/secrets.hpp"

#include "host/core/platform/descriptor.hpp"

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstring>

namespace preheat::platform {

void write_private_file(const std::filesystem::path& path, ByteView bytes) {
    Descriptor file{::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)};
    if (!file) {
        fail_on(path, "written");
    }
    if (!file.write(bytes) || !file.close()) {
        const int cause = last_error();
        ::unlink(path.c_str());
        fail_on(path, "written", cause);
    }
}

std::optional<std::string> read_password(const char* prompt) {
    termios before{};
    const bool is_terminal = tcgetattr(STDIN_FILENO, &before) == 0;
    if (is_terminal) {
        termios hidden = before;
        hidden.c_lflag = (hidden.c_lflag & ~static_cast<tcflag_t>(ECHO)) | ECHONL;
        tcsetattr(STDIN_FILENO, TCSANOW, &hidden);
        std::fputs(prompt, stderr);
    }
    std::array<char, 1024> line{};
    const bool is_read = std::fgets(line.data(), line.size(), stdin) != nullptr;
    if (is_terminal) {
        tcsetattr(STDIN_FILENO, TCSANOW, &before);
    }
    return is_read ? std::optional{std::string(line.data(), std::strcspn(line.data(), "\r\n"))} : std::nullopt;
}

} // namespace preheat::platform
