# All that scripts/run and scripts/test need, for a machine where you are not root:
#   conda env create -f environment.yml && conda activate kerf && scripts/run
# The CUDA Toolkit is not here: scripts/run uses the cluster's, or fetches one that suits the GPU.
name: kerf
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=13  # The newest that CUDA 12.6 takes.
  - sysroot_linux-64=2.28
  - cmake>=3.25
  - ninja
  - benchmark
  - cli11
  - fmt
  - libboost-devel
  - libsqlite
  - nlohmann_json
  - simdjson
  - zlib
  - gtest
  - gmock
  - python
  - pytest
  - jsonschema
