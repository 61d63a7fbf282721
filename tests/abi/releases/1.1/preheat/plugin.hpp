// The C++ helper's common part: settings, errors and the entry point. It needs neither RTTI nor exceptions.
// Include the header of your plugin's kind instead of this one.
#pragma once
#include <preheat/plugin.h>

#include <array>
#include <exception>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace preheat {

inline std::string_view view(preheat_bytes bytes) noexcept {
    return {static_cast<const char*>(bytes.data), static_cast<size_t>(bytes.size)};
}

inline preheat_bytes bytes_of(std::string_view bytes) noexcept {
    return {bytes.data(), bytes.size()};
}

inline void write(const preheat_sink& sink, std::string_view bytes) {
    sink.write(sink.context, bytes_of(bytes));
}

// `text` outlives the sink.
inline preheat_sink sink_into(std::string& text) noexcept {
    return {&text, [](void* context, preheat_bytes bytes) { static_cast<std::string*>(context)->append(view(bytes)); }};
}

// `return {};` is success.
struct [[nodiscard]] Status {
    preheat_status code = PREHEAT_OK;
    std::string message;

    [[nodiscard]] bool ok() const noexcept { return code == PREHEAT_OK; }
};

inline Status failure(std::string message, preheat_status code = PREHEAT_FAILED) {
    return {code, std::move(message)};
}

struct BoolSetting {
    const char* key = nullptr;
    bool fallback = false;
    bool applies_at_once = false;
    const char* label = nullptr;
    const char* help = nullptr;
};

struct IntSetting {
    const char* key = nullptr;
    int64_t fallback = 0;
    int64_t min = 0;
    int64_t max = 0;
    bool applies_at_once = false;
    const char* label = nullptr;
    const char* help = nullptr;
};

struct TextSetting {
    const char* key = nullptr;
    const char* fallback = "";
    const char* choices = nullptr; // "one|two" allows only those.
    bool applies_at_once = false;
    const char* label = nullptr;
    const char* help = nullptr;
};

// Lasts for the plugin's constructor.
class Settings {
public:
    explicit Settings(const preheat_settings& values) : m_values(values) {}

    [[nodiscard]] bool get(const BoolSetting& setting) const {
        return m_values.number(m_values.context, setting.key) != 0;
    }
    [[nodiscard]] int64_t get(const IntSetting& setting) const {
        return m_values.number(m_values.context, setting.key);
    }
    [[nodiscard]] std::string get(const TextSetting& setting) const {
        return m_values.text(m_values.context, setting.key);
    }

private:
    const preheat_settings& m_values;
};

namespace detail {

template <class Call> preheat_status guarded(const preheat_sink* error, Call call) noexcept {
#ifdef __cpp_exceptions
    try {
#endif
        const Status status = call();
        if (!status.ok()) {
            write(*error, status.message);
        }
        return status.code;
#ifdef __cpp_exceptions
    } catch (const std::exception& exception) {
        write(*error, exception.what());
    } catch (...) {
        write(*error, "an exception of unknown type");
    }
    return PREHEAT_FAILED;
#endif
}

template <class Setting> constexpr preheat_setting declaration(const Setting& setting) {
    preheat_setting result{};
    result.struct_size = sizeof result;
    result.key = setting.key;
    result.label = setting.label;
    result.help = setting.help;
    result.applies_at_once = setting.applies_at_once;
    if constexpr (std::is_same_v<Setting, TextSetting>) {
        result.type = setting.choices ? PREHEAT_SETTING_CHOICE : PREHEAT_SETTING_TEXT;
        result.text_fallback = setting.fallback;
        result.choices = setting.choices;
    } else if constexpr (std::is_same_v<Setting, IntSetting>) {
        result.type = PREHEAT_SETTING_INT;
        result.number_fallback = setting.fallback;
        result.min = setting.min;
        result.max = setting.max;
    } else {
        result.type = PREHEAT_SETTING_BOOL;
        result.number_fallback = setting.fallback;
    }
    return result;
}

// A plugin is built from its settings, or from nothing. If it has `Status start()`, that can refuse them.
template <class Plugin>
preheat_status create(const preheat_settings* settings, const preheat_sink* error, void** self) {
    Plugin* plugin = nullptr;
    const preheat_status status = guarded(error, [&]() -> Status {
        if constexpr (std::is_constructible_v<Plugin, const Settings&>) {
            plugin = new Plugin(Settings{*settings});
        } else {
            plugin = new Plugin();
        }
        if constexpr (requires { plugin->start(); }) {
            return plugin->start();
        }
        return {};
    });
    if (status != PREHEAT_OK) {
        delete std::exchange(plugin, nullptr);
    }
    *self = plugin;
    return status;
}

// preheat_plugin::extension, or null. The helper of a kind that has extensions specialises it for its `Table`.
using FindExtension = const void* (*)(const char* name);
template <class Plugin, class Table> inline constexpr FindExtension find_extension = nullptr;

// The tables of a library with one plugin. They point at each other, so they stay where they are built.
template <class Plugin, size_t setting_count> class Library {
public:
    template <class Table, class... Setting>
    Library(preheat_kind kind, const Table* table, const char* name, const char* version, const Setting&... settings)
        : m_settings{declaration(settings)...}, m_plugin{
                                                    .struct_size = sizeof(preheat_plugin),
                                                    .kind = kind,
                                                    .name = name,
                                                    .version = version,
                                                    .settings = m_setting_list.data(),
                                                    .setting_count = setting_count,
                                                    .table = table,
                                                    .create = create<Plugin>,
                                                    .destroy = [](void* self) { delete static_cast<Plugin*>(self); },
                                                    .extension = find_extension<Plugin, Table>} {
        for (size_t i = 0; i != setting_count; ++i) {
            m_setting_list[i] = &m_settings[i];
        }
    }
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;

    [[nodiscard]] const preheat_library* get() const { return &m_library; }

private:
    std::array<preheat_setting, setting_count> m_settings;
    std::array<const preheat_setting*, setting_count> m_setting_list{};
    preheat_plugin m_plugin;
    const preheat_plugin* m_plugin_list = &m_plugin;
    preheat_library m_library{sizeof(preheat_library), PREHEAT_ABI_MAJOR, PREHEAT_ABI_MINOR, 1, &m_plugin_list};
};

template <class Plugin, class Table, class... Setting>
const preheat_library* library(preheat_kind kind, const Table* table, const char* name, const char* version,
                               const Setting&... settings) {
    static const Library<Plugin, sizeof...(Setting)> instance{kind, table, name, version, settings...};
    return instance.get();
}

} // namespace detail
} // namespace preheat

#define PREHEAT_DETAIL_EXPORT(Plugin, kind, make_table, ...)                                                           \
    const preheat_library* PREHEAT_ENTRY(void) {                                                                       \
        static const auto table = ::preheat::detail::make_table<Plugin>();                                             \
        return ::preheat::detail::library<Plugin>(kind, &table, __VA_ARGS__);                                          \
    }
