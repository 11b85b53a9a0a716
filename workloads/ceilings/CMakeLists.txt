kerf_workload(ceilings)
