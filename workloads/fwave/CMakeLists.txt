kerf_workload(fwave)
