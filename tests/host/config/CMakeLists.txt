preheat_test(shipped_ini SOURCES shipped_ini_test.cpp LIBRARIES host_plugins NEEDS product)
