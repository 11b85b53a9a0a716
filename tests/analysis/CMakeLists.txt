kerf_test(analysis_test
          SOURCES timeline_test.cpp findings_test.cpp ranks_test.cpp case_profile_test.cpp
          LIBRARIES kerf_analysis)
