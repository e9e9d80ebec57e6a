# shellcheck shell=bash
# Source this from bash. It installs what the tests need, unless it is there already, and puts it on PATH.
# Chromium and PoCL come from the system's packages, and the rest goes into a cache folder outside the checkout.

install_conda_tools() {
  local packages=(
    glslang spirv-tools shaderc mesa-lavapipe libvulkan-loader
    'nvim>=0.11' lua-language-server stylua code-server=4.114 'nodejs>=22.18' actionlint shellcheck
  )
  local stamp="$SHADERLENS_TOOLS/.installed"
  [[ -f $stamp && $(<"$stamp") == "${packages[*]}" ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "The tests' tools come from conda-forge, through micromamba, which is not on PATH." >&2
    echo "Install it (https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html) and try again." >&2
    return 1
  fi
  echo "Installing the tests' tools in $SHADERLENS_TOOLS" >&2
  local action=create
  [[ -d $SHADERLENS_TOOLS/conda-meta ]] && action=install
  micromamba "$action" --yes --quiet --prefix "$SHADERLENS_TOOLS" --channel conda-forge "${packages[@]}" >&2 &&
    echo "${packages[*]}" >"$stamp"
}

# usage: install_system_packages ADVICE PACKAGE...
install_system_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "$1" >&2
    return 1
  fi
  shift
  echo "Installing $* with apt-get" >&2
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  [[ $(id -u) == 0 ]] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get -qq update >&2 && "${as_root[@]}" apt-get -qq install --no-install-recommends "$@" >/dev/null
}

install_chromium() {
  [[ -n ${CHROMIUM:-} ]] && return
  CHROMIUM=$(command -v chromium || command -v chromium-browser || command -v google-chrome) && return
  install_system_packages "The VS Code test needs Chromium or Chrome. Install one, or set CHROMIUM to its path." \
    chromium fonts-dejavu-core && CHROMIUM=$(command -v chromium)
}

install_pocl() {
  [[ -f /etc/OpenCL/vendors/pocl.icd && $(PATH=$PATH:/sbin ldconfig -p) == *libOpenCL.so.1* ]] ||
    install_system_packages "OpenCL C's tests need PoCL and an OpenCL loader. Install them." \
      pocl-opencl-icd ocl-icd-libopencl1
}

install_npm_packages() (
  cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
  local stamp=node_modules/.installed-lock.json
  cmp --silent package-lock.json $stamp || { npm ci --ignore-scripts >&2 && cp package-lock.json $stamp; }
)

export SHADERLENS_TOOLS=${SHADERLENS_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/shaderlens/tools}
install_conda_tools || return 1
install_chromium || return 1
install_pocl || return 1
export CHROMIUM PATH="$SHADERLENS_TOOLS/bin:$PATH"
# Tests that run shaders get the CPU driver, whatever the machine has.
VK_DRIVER_FILES=$(echo "$SHADERLENS_TOOLS"/share/vulkan/icd.d/lvp_icd*.json)
export VK_DRIVER_FILES
install_npm_packages
