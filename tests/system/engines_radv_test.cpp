// Whether a real driver accepts what was precompiled for an engine with its own layouts and render passes.
#include "tests/support/drivers.hpp"
#include "tests/system/engine.hpp"

using namespace preheat::test;

// The DRM shim must be preloaded, so this runs in a process of its own.
BOOST_FIXTURE_TEST_CASE(play, Engine, *boost::unit_test::disabled()) {
    variables["VK_DRIVER_FILES"] = std::getenv("RADV_DRIVER_FILE");
    variables["VK_INSTANCE_LAYERS"] = "";
    install();
    (void)water();
    BOOST_TEST(figures().compiled_live == 0U);

    install();
    own_water();
    BOOST_TEST(figures().compiled_live == 1U);
    install(own_objects);
    own_water();
    BOOST_TEST(figures().compiled_live == 0U);
    BOOST_TEST(missed_conditions() == "");
    // The data that hit was stored for the pipeline itself.
    BOOST_TEST(precompile({"--set", own_objects[0], "--set", own_objects[1]}).number("built") == 0);

    write_file(game / "shadow.vert", "#version 450\nlayout(binding = 0) uniform Camera { mat4 view; };"
                                     "void main() { gl_Position = view[0]; }");
    install(own_objects);
    own_shadow();
    BOOST_TEST(figures().compiled_live == 0U);
}

BOOST_AUTO_TEST_CASE(a_first_play_compiles_nothing) {
    Variables radv = fetched_driver("radv");
    radv["RADV_DRIVER_FILE"] = radv["VK_DRIVER_FILES"];
    const Outcome played = run({boost::unit_test::framework::master_test_suite().argv[0], "--run_test=play"}, radv);
    BOOST_TEST(played.status == 0, played.out << played.err);
}
