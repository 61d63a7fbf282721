#include "host/tools/bundle/pack.hpp"

#include "host/core/base/c_text.hpp"
#include "host/core/base/error.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/this_process.hpp"

#include <archive.h>
#include <archive_entry.h>

namespace preheat::bundle {

void pack_archive(const Contents& contents, const std::filesystem::path& file) {
    const auto locale = platform::scoped_utf8_locale();
    const std::unique_ptr<archive, int (*)(archive*)> writer{archive_write_new(), archive_write_free};
    // A warning counts too: with one, libarchive has dropped a name, or would start a program to compress.
    const auto require = [&](la_ssize_t result) {
        if (result < 0) {
            fail("{}: cannot be written: {}", file.filename().string(), text_of(archive_error_string(writer.get())));
        }
    };
    if (config::lower(file.extension().string()) == ".zip") {
        require(archive_write_set_format_zip(writer.get()));
        // On Windows it would not say so in the archive by itself.
        require(archive_write_set_options(writer.get(), "hdrcharset=UTF-8"));
    } else {
        require(archive_write_set_format_gnutar(writer.get()));
        require(archive_write_add_filter_zstd(writer.get()));
    }
    require(archive_write_open_filename(writer.get(), file.string().c_str()));
    for (const auto& [path, entry] : contents.manifest()) {
        const std::unique_ptr<archive_entry, void (*)(archive_entry*)> header{archive_entry_new(), archive_entry_free};
        archive_entry_copy_pathname(header.get(), path.c_str());
        archive_entry_set_filetype(header.get(), entry.is_file() ? AE_IFREG : AE_IFDIR);
        archive_entry_set_perm(header.get(), entry.kind == files::Kind::file ? 0644 : 0755);
        archive_entry_set_size(header.get(), static_cast<la_int64_t>(entry.size));
        require(archive_write_header(writer.get(), header.get()));
        contents.read(path,
                      [&](ByteView piece) { require(archive_write_data(writer.get(), piece.data(), piece.size())); });
    }
    require(archive_write_close(writer.get()));
}

} // namespace preheat::bundle
