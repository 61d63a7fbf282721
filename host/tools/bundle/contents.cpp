#include "host/tools/bundle/contents.hpp"

#include "host/core/base/c_text.hpp"
#include "host/core/base/error.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/this_process.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>

namespace preheat::bundle {

namespace fs = std::filesystem;

void Contents::enter(const std::string& path, const fs::path& source, files::Entry entry, Mode mode) {
    entry.kind = mode == Mode::plain && entry.is_file() ? files::Kind::file : entry.kind;
    if (entry.kind == files::Kind::other) {
        fail("{}: is neither a file nor a folder.", source.string());
    }
    if (const auto known = m_manifest.find(path); known != m_manifest.end() && known->second == entry) {
        return;
    }
    try {
        files::add_entry(m_manifest, path, entry);
    } catch (const Error& error) {
        fail("{}: cannot go into the bundle: {}.", source.string(), error.what());
    }
    if (entry.is_file()) {
        m_sources[path] = source;
    }
}

void Contents::add(const std::string& path, const fs::path& source, Mode mode) {
    if (std::error_code ignored; !is_directory(source, ignored)) {
        return enter(path, source, files::entry_of_file(source), mode);
    }
    enter(path, source, {}, mode);
    for (const auto& [inner, entry] : files::manifest_of_folder(source, {.follow_links = true})) {
        enter(format("{}/{}", path, inner), source / inner, entry, mode);
    }
}

void Contents::add_pinned(const std::string& path, const Part& part, Mode mode) {
    add(path, part.file, mode);
    if (const files::Sha256& found = m_manifest.at(path).sha256; part.pin && found != *part.pin) {
        fail("{}: its SHA-256 is {}, but [{}.{}] pins it to {}.", part.file.string(), found.hex(), part.section.kind(),
             part.name, part.pin->hex());
    }
}

void Contents::add_licences(const Part& part) {
    for (const fs::path& licence : part.licences) {
        const std::string name = licence.filename().string();
        // Many packages give their licence files the same name.
        const auto namesakes = std::count_if(part.licences.data(), &licence,
                                             [&](const fs::path& other) { return other.filename() == name; });
        add(format("licences/{}.{}/{}{}", part.section.kind(), part.name, name,
                   namesakes == 0 ? "" : format(".{}", namesakes + 1)),
            licence);
    }
}

void Contents::add_text(const std::string& path, std::string text) {
    files::add_entry(m_manifest, path, files::entry_of_bytes(text));
    m_texts[path] = std::move(text);
}

void Contents::add_folder(const std::string& path) {
    files::add_entry(m_manifest, path, {});
}

void Contents::pack(const fs::path& file) const {
    const auto locale = platform::scoped_utf8_locale();
    const std::unique_ptr<archive, int (*)(archive*)> writer{archive_write_new(), archive_write_free};
    // A warning counts too: with one, libarchive has dropped a name, or would start a program to compress.
    const auto require = [&](la_ssize_t result) {
        if (result < 0) {
            fail("{}: cannot be written: {}", file.filename().string(), text_of(archive_error_string(writer.get())));
        }
    };
    const auto write = [&](ByteView piece) { require(archive_write_data(writer.get(), piece.data(), piece.size())); };
    if (config::lower(file.extension().string()) == ".zip") {
        require(archive_write_set_format_zip(writer.get()));
        // On Windows it would not say so in the archive by itself.
        require(archive_write_set_options(writer.get(), "hdrcharset=UTF-8"));
    } else {
        require(archive_write_set_format_gnutar(writer.get()));
        require(archive_write_add_filter_zstd(writer.get()));
    }
    require(archive_write_open_filename(writer.get(), file.string().c_str()));
    for (const auto& [path, entry] : m_manifest) {
        const std::unique_ptr<archive_entry, void (*)(archive_entry*)> header{archive_entry_new(), archive_entry_free};
        archive_entry_copy_pathname(header.get(), path.c_str());
        archive_entry_set_filetype(header.get(), entry.is_file() ? AE_IFREG : AE_IFDIR);
        archive_entry_set_perm(header.get(), entry.kind == files::Kind::file ? 0644 : 0755);
        archive_entry_set_size(header.get(), static_cast<la_int64_t>(entry.size));
        require(archive_write_header(writer.get(), header.get()));
        if (const auto text = m_texts.find(path); text != m_texts.end()) {
            write(text->second);
        } else if (entry.is_file()) {
            files::entry_of_file(m_sources.at(path), write);
        }
    }
    require(archive_write_close(writer.get()));
}

files::Sha256 pin_of(files::Manifest folder) {
    for (auto& [path, entry] : folder) {
        entry.kind = entry.is_file() ? files::Kind::file : entry.kind;
    }
    return files::sha256_of(folder);
}

} // namespace preheat::bundle
