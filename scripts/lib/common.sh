# shellcheck shell=bash
# What the scripts share: where things are, and installing Debian packages.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=${KERF_BUILD_DIR:-$root/build}

say() { printf 'kerf: %s\n' "$*" >&2; }

# Installs those of the packages that are missing. Without root it names them and goes on, since
# their contents may be there by other means.
install_packages() {
  if [[ ${CONDA_PREFIX:-} && -d $CONDA_PREFIX/include/benchmark ]]; then
    return # The environment of environment.yml is active.
  fi
  if ! command -v apt-get >/dev/null; then
    say "this is not Debian or Ubuntu, so nothing is installed; kerf needs the likes of: $*"
    return
  fi
  local package missing=() as_root=()
  for package; do
    if [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! sudo -n true 2>/dev/null; then
      say "these packages are missing, and installing them needs root:"
      say "  sudo apt-get install ${missing[*]}"
      say "going on with what is there; docs/install.md has a way that needs no root"
      return
    fi
    as_root=(sudo -n)
  fi
  say "installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs Python packages from PyPI into a folder of the build's own, and sets `tools` to its bin.
install_python_tools() {
  tools=$build/tools/bin
  if [[ ! -x $tools/pip ]]; then
    install_packages python3-venv ca-certificates
    python3 -m venv "$build/tools"
  fi
  say "pip install $*"
  "$tools/pip" install --quiet --disable-pip-version-check "$@" >&2
}

# install_from_conda_forge PREFIX PACKAGE...: does nothing if it has done so before.
install_from_conda_forge() {
  [[ -e $1/complete ]] && return
  install_python_tools 'py-rattler==0.30.*'
  say "installing ${*:2} from conda-forge into $1"
  "$tools/python" "$root/scripts/lib/conda_install.py" "$@" >&2
  touch "$1/complete"
}
