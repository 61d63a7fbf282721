preheat_host_folder(SOURCES html.cpp page.cpp plots.cpp reasons.cpp sentences.cpp waits.cpp USES runtime)
target_link_libraries(host_report PUBLIC Boost::json)
