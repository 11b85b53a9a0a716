kerf_workload(rk4)
