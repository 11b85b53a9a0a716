# shellcheck shell=bash
# Finds a CUDA Toolkit that suits this machine, and fetches one if there is a GPU and no such toolkit.

# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

at_least() { [[ $(printf '%s\n' "$1" "$2" | sort -V | head -n 1) == "$2" ]]; }

# Prints a version of CUDA whose major version is the newest that the driver and the first GPU
# support; nothing if there is no GPU.
newest_usable_cuda() {
  local driver capability
  IFS=', ' read -r driver capability < <(
    nvidia-smi --query-gpu=driver_version,compute_cap --format=csv,noheader 2>/dev/null
  ) || true
  if [[ ! $driver =~ ^[0-9] ]]; then
    if nvidia-smi -L 2>/dev/null | grep -q '^GPU'; then
      say "this NVIDIA driver is too old: CUDA 12 needs version 525 or later"
      exit 2
    fi
  elif ! at_least "$driver" 525 || ! at_least "$capability" 6.0; then
    say "kerf needs driver 525 and compute capability 6.0; this machine has $driver and $capability"
    say "for the CPU variants alone, run with KERF_CUDA=none"
    exit 2
  elif at_least "$driver" 580 && at_least "$capability" 7.5; then
    echo 13.0
  elif at_least "$capability" 10.0; then
    echo 12.9
  else
    echo 12.6
  fi
}

# Prints the first nvcc that is 12.6 or later, and of major version $1 at most.
installed_nvcc() {
  local nvcc version
  for nvcc in "${CUDACXX:-}" "$(command -v nvcc)" /usr/local/cuda{,-*}/bin/nvcc; do
    [[ -x $nvcc ]] || continue
    version=$("$nvcc" --version | sed -n 's/.*release \([0-9.]*\),.*/\1/p')
    if at_least "$version" 12.6 && ((${version%%.*} <= $1)); then
      echo "$nvcc"
      return
    fi
    say "passing over CUDA $version at $nvcc"
  done
}

# From CUDA 13 on, NVIDIA's wheels hold nvcc, in one folder that lacks only a toolkit's links.
fetch_from_wheels() {
  local library home=$2/nvidia/cu${1%%.*}
  install_python_tools --upgrade --target "$2" "cuda-toolkit[nvcc,crt,nvvm,cccl,cudart,cupti,cufft,nvtx,profiler]==$1.*"
  for library in "$home"/lib/*.so.*; do ln -sf "${library##*/}" "${library%.so.*}.so"; done
  ln -sfn lib "$home/lib64"
  ln -sfn "$home" "$2/home"
}

fetch_from_conda_forge() {
  # Not cuda-nvcc, which would bring a C++ compiler that does not see the system's libraries.
  install_from_conda_forge "$2/conda" "cuda-version=$1" cuda-nvcc-impl cuda-cudart-dev \
    cuda-cudart-static cuda-cupti-dev cuda-profiler-api libcufft-dev
  install_python_tools --upgrade --target "$2" "nvidia-nvtx-cu12==$1.*"
  local target=("$2"/conda/targets/*)
  ln -sfn "$2/nvidia/nvtx/include/nvtx3" "${target[0]}/include/nvtx3"
  ln -sfn conda "$2/home"
}

# Prints the nvcc of a toolkit of version $1, which it fetches unless it has before.
fetched_nvcc() {
  local folder=${XDG_CACHE_HOME:-$HOME/.cache}/kerf/cuda-$1
  if [[ ! -e $folder/home ]]; then
    say "fetching CUDA $1 into $folder (about 1 GB, with no driver)"
    if at_least "$1" 13; then
      fetch_from_wheels "$1" "$folder"
    else
      fetch_from_conda_forge "$1" "$folder"
    fi
  fi
  echo "$(readlink -f "$folder/home")/bin/nvcc"
}

# Prints the nvcc to build with; nothing for a CPU-only build. KERF_CUDA overrides the choice:
# `none`, or a version to fetch.
choose_nvcc() {
  if [[ ${KERF_CUDA:-} ]]; then
    [[ $KERF_CUDA == none ]] || fetched_nvcc "$KERF_CUDA"
    return
  fi
  local usable nvcc
  usable=$(newest_usable_cuda)
  nvcc=$(installed_nvcc "$(cut -d . -f 1 <<<"${usable:-99}")")
  if [[ $nvcc ]]; then
    echo "$nvcc"
  elif [[ $usable ]]; then
    fetched_nvcc "$usable"
  fi
}
