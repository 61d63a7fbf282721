preheat_test(signature SOURCES signature_test.cpp LIBRARIES host_signature)
