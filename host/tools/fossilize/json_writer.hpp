// From Vulkan's structs to the JSON in a Fossilize archive. create_infos.hpp goes the other way.
#pragma once
#include "host/core/base/bytes.hpp"
#include "host/vulkan/create_info/registry.hpp"
#include "host/vulkan/device/profile.hpp"

#include <boost/json/object.hpp>

#include <functional>

namespace preheat::fossilize {

// Returns the key of the object that a description names so.
using KeyOfObject = std::function<uint64_t(VkObjectType type, ByteView name)>;

// `info` has PlaceholderHandles. Throws an Error if Fossilize has no JSON for some part of it.
boost::json::object json_of_create_info(const void* info, const KeyOfObject& key_of);
// Returns the whole of an application's entry, but for its version.
boost::json::object json_of_application(const vulkan::DeviceChoice& choice);

std::string key_text(uint64_t key);

} // namespace preheat::fossilize
