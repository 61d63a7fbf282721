#include "host/core/base/error.hpp"
#include "host/runtime/upkeep.hpp"
#include "tests/support/scratch_cache.hpp"

#include <boost/test/unit_test.hpp>

using namespace preheat;
using namespace preheat::store;

BOOST_FIXTURE_TEST_CASE(a_pipeline_of_a_newer_format_keeps_the_code_that_it_may_need, test::ScratchCache) {
    Store store = open();
    LruOrder usage{store};
    const translate::Stages stages{store, 0};
    const Stage stage{"some code"};
    const auto prune = [&] { return runtime::prune(store, usage, stages, {.stop = [] { return false; }}); };
    stages.put(translate::id_of(stage), stage);
    const Key pipeline{tables::pipelines, hash_bytes("a pipeline")};
    set_newer(pipeline);
    BOOST_CHECK_THROW(prune(), Error);
    BOOST_TEST(stages.holds(translate::id_of(stage)));

    set_raw(pipeline, "damaged, and so of no use to any version");
    prune();
    BOOST_TEST(!stages.holds(translate::id_of(stage)));
}
