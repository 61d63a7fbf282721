#pragma once
#include <string>

namespace preheat::download {

// Returns whether a user means `text` as a URL and not as a path: it starts with a scheme and "://".
bool is_url(std::string_view text);

// Refuses anything but a well-formed http or https URL. Returns it in libcurl's normal form.
std::string checked_url(const std::string& url);

// Returns the URL without its user name, password, query and fragment, any of which may be secret, for messages.
std::string shown_url(const std::string& url);

// Returns the URL of a file in the folder at `folder_url`, which may or may not end in a slash. A query is kept.
// `path` has slashes between its parts, and is not percent-encoded yet.
std::string url_below(const std::string& folder_url, const std::string& path);

// Returns the URL of the file whose name is that of the file at `url` plus `suffix`. A query is kept.
std::string url_with_suffix(const std::string& url, const std::string& suffix);

} // namespace preheat::download
