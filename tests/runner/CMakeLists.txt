kerf_test(runner_tests SOURCES answer_test.cpp doctor_test.cpp ledger_test.cpp LIBRARIES kerf_runner)
