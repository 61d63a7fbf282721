#include "host/core/platform/linux/system.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace preheat::platform {

bool Descriptor::write(ByteView bytes) const {
    for (ssize_t written = 0; !bytes.empty(); bytes.remove_prefix(static_cast<size_t>(written))) {
        if (written = TEMP_FAILURE_RETRY(::write(m_number, bytes.data(), bytes.size())); written < 0) {
            return false;
        }
    }
    return true;
}

bool Descriptor::close() {
    return !*this || ::close(release()) == 0 || errno == EINTR;
}

int last_error() {
    return errno;
}

std::string error_text(int code) {
    return std::generic_category().message(code);
}

std::istringstream system_file(const std::filesystem::path& path) {
    std::string text;
    if (const Descriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC)}) {
        std::array<char, 4096> piece;
        for (ssize_t size = 0; (size = TEMP_FAILURE_RETRY(read(file.number(), piece.data(), piece.size()))) > 0;) {
            text.append(piece.data(), static_cast<size_t>(size));
        }
    }
    std::istringstream stream{std::move(text)};
    stream.imbue(std::locale::classic());
    return stream;
}

std::vector<char*> c_list(const std::vector<std::string>& texts) {
    std::vector<char*> list(texts.size() + 1);
    std::ranges::transform(texts, list.begin(), [](const auto& text) { return const_cast<char*>(text.c_str()); });
    return list;
}

sigset_t all_signals() {
    sigset_t all;
    sigfillset(&all);
    return all;
}

} // namespace preheat::platform
