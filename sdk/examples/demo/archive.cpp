#include "archive.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <array>

namespace demo {
namespace {

[[noreturn]] void fail(const std::filesystem::path& file, archive* handle) {
    const char* cause = archive_error_string(handle);
    throw std::runtime_error(file.string() + ": " + (cause != nullptr ? cause : "is damaged"));
}

} // namespace

ArchiveWriter::ArchiveWriter(const std::filesystem::path& file, const Files& includes)
    : m_file(file), m_archive(archive_write_new(), archive_write_free) {
    check(archive_write_set_format_ustar(m_archive.get()) == ARCHIVE_OK);
    check(archive_write_add_filter_zstd(m_archive.get()) == ARCHIVE_OK);
    check(archive_write_open_filename(m_archive.get(), file.string().c_str()) == ARCHIVE_OK);
    for (const auto& [path, content] : includes) {
        add(path, content);
    }
}

void ArchiveWriter::add(const MaterialShaders& material) {
    for (const PackedShader* shader : {&material.vertex, &material.fragment}) {
        add(shader->path, shader->glsl);
        add(shader->path + ".spv", shader->spirv);
    }
}

void ArchiveWriter::finish() {
    check(archive_write_close(m_archive.get()) == ARCHIVE_OK);
}

void ArchiveWriter::add(const std::string& path, const std::string& content) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry{archive_entry_new(), archive_entry_free};
    const auto size = static_cast<la_ssize_t>(content.size());
    archive_entry_set_pathname(entry.get(), path.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    archive_entry_set_size(entry.get(), size);
    check(archive_write_header(m_archive.get(), entry.get()) == ARCHIVE_OK);
    check(archive_write_data(m_archive.get(), content.data(), content.size()) == size);
}

void ArchiveWriter::check(bool fine) const {
    if (!fine) {
        fail(m_file, m_archive.get());
    }
}

ArchiveReader::ArchiveReader(const std::filesystem::path& file)
    : m_file(file), m_archive(archive_read_new(), archive_read_free) {
    check(archive_read_support_format_tar(m_archive.get()) == ARCHIVE_OK);
    check(archive_read_support_filter_zstd(m_archive.get()) == ARCHIVE_OK);
    check(archive_read_open_filename(m_archive.get(), file.string().c_str(), 1 << 16) == ARCHIVE_OK);
    advance();
    while (m_path.starts_with("include/")) {
        const std::string path = m_path;
        m_includes[path] = take(path);
    }
}

MaterialShaders ArchiveReader::next() {
    const auto take_shader = [&](const std::string& path) {
        return PackedShader{path, take(path), take(path + ".spv")};
    };
    const std::string path = material_path(m_index++);
    return {take_shader(path + ".vert"), take_shader(path + ".frag")};
}

void ArchiveReader::advance() {
    archive_entry* entry = nullptr;
    const int result = archive_read_next_header(m_archive.get(), &entry);
    check(result == ARCHIVE_OK || result == ARCHIVE_EOF);
    m_path = result == ARCHIVE_OK ? archive_entry_pathname(entry) : "";
}

std::string ArchiveReader::take(const std::string& path) {
    if (m_path != path) {
        throw std::runtime_error(m_file.string() + ": " + path + " is missing or out of order. Write the game again.");
    }
    std::string content;
    std::array<char, 1 << 14> block{};
    while (const la_ssize_t size = archive_read_data(m_archive.get(), block.data(), block.size())) {
        check(size > 0);
        content.append(block.data(), static_cast<size_t>(size));
    }
    advance();
    return content;
}

void ArchiveReader::check(bool fine) const {
    if (!fine) {
        fail(m_file, m_archive.get());
    }
}

} // namespace demo
