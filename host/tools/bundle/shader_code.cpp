#include "host/tools/bundle/shader_code.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/files.hpp"
#include "host/precompile/usage/list_format.hpp"
#include "host/precompile/usage/list_signature.hpp"

#include <algorithm>

namespace preheat::bundle {
namespace {

using precompile::list_signature;

bool is_list_with_code(ByteView bytes) try {
    return bytes.starts_with(list_signature) &&
           precompile::decode_list(bytes, [](const precompile::ListEntry&) { return true; }).has_code();
} catch (const Error&) {
    return true;
}

bool file_has_code(const std::filesystem::path& file) try {
    const platform::InputFile input{file};
    Bytes head(list_signature.size(), '\0');
    head.resize(input.read_at(0, head.data(), head.size()));
    return head == list_signature && (input.size() > precompile::max_list_bytes ||
                                      is_list_with_code(platform::read_file(file, precompile::max_list_bytes)));
} catch (const Error&) {
    return false;
}

} // namespace

void ShaderCodeFinder::add(const std::string& path, ByteView piece) {
    if (path != m_path) {
        end_file();
        m_path = path;
    }
    if (m_may_be_list && !m_has_found) {
        m_list.append(piece);
        m_may_be_list = list_signature.starts_with(ByteView{m_list}.substr(0, list_signature.size()));
        m_has_found = m_may_be_list && m_list.size() > precompile::max_list_bytes;
    }
}

bool ShaderCodeFinder::finish() && {
    end_file();
    return m_has_found;
}

void ShaderCodeFinder::end_file() {
    m_has_found = m_has_found || is_list_with_code(m_list);
    m_list.clear();
    m_may_be_list = true;
}

bool has_shader_code(const std::filesystem::path& folder, const files::Manifest& files) {
    return std::ranges::any_of(
        files, [&](const auto& one) { return one.second.is_file() && file_has_code(folder / one.first); });
}

} // namespace preheat::bundle
