kerf_add_subfolders()
