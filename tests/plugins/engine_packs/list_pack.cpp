// list_pack PLUGIN_FILE NAME any-order|in-order WANTED MAX_ENTRIES < PACK
// Prints what a container makes of a pack, as lines of fields with tabs between them. listing.py reads them.
#include "pack_lister.hpp"

#include <dlfcn.h>

#include <iostream>
#include <sstream>

using namespace preheat::test;

namespace {

std::string hex(std::string_view bytes) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    for (const char byte : bytes) {
        text += digits[static_cast<uint8_t>(byte) >> 4];
        text += digits[static_cast<uint8_t>(byte) & 15];
    }
    return text;
}

void print(const PackListing& listing) {
    std::cout << "pack\t" << listing.pack.access << '\t' << listing.pack.start << '\t' << listing.read_bytes << '\n';
    for (const auto& [path, bytes] : listing.files) {
        std::cout << "file\t" << path << '\t' << hex(bytes) << '\n';
    }
    for (const std::string& problem : listing.problems) {
        std::cout << "problem\t" << problem << '\n';
    }
    for (const PackListing::Hint& hint : listing.hints) {
        std::cout << "hint";
        for (const std::string& path : hint.paths) {
            std::cout << '\t' << path;
        }
        std::cout << '\n';
        if (hint.layout) {
            std::cout << "layout\t" << hint.layout->set_count << '\t' << hint.layout->push_constant_bytes << '\t'
                      << hint.layout->push_constant_stages << '\n';
            for (const preheat_layout_binding& one : hint.layout->bindings) {
                std::cout << "binding\t" << one.set << '\t' << one.binding << '\t' << one.type << '\t' << one.count
                          << '\t' << one.stages << '\n';
            }
        }
    }
}

} // namespace

int main(int count, char** words) try {
    if (count != 6) {
        throw std::runtime_error{"it takes five arguments"};
    }
    void* library = dlopen(words[1], RTLD_NOW);
    void* entry = library != nullptr ? dlsym(library, "preheat_entry") : nullptr;
    if (entry == nullptr) {
        throw std::runtime_error{dlerror()};
    }
    std::ios::sync_with_stdio(false);
    std::ostringstream pack;
    pack << std::cin.rdbuf();
    print(list_pack(*reinterpret_cast<const preheat_library* (*)()>(entry)()->plugins[0], pack.view(),
                    {words[2], std::string_view{words[3]} == "in-order", words[4], std::stoul(words[5])}));
    return 0;
} catch (const std::exception& error) {
    std::cerr << "list_pack: " << error.what() << '\n';
    return 1;
}
