# shellcheck shell=bash
# Sourced by the demo and the tests: installs Debian packages, and builds.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "${SPEAKERID_BUILD:-$top/build}")

# Installs those packages in the given lists that are missing.
install_packages() {
  local package missing=() as_root=()
  while read -r package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done < <(grep -hv '^#' "$@")
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Builds the given ninja targets, and puts the results on the search
# paths. $SPEAKERID_MESON holds options for a new build folder.
build_project() {
  local options log
  read -ra options <<<"${SPEAKERID_MESON:-}"
  echo "Building in $build"
  if ! log=$({ [[ -f $build/build.ninja ]] || meson setup "${options[@]}" "$build" "$top"; } 2>&1 &&
    ninja -C "$build" "$@" 2>&1); then
    echo "$log" >&2
    return 1
  fi
  export PATH=$build/pipelines/command:$PATH
  export GST_PLUGIN_PATH=$build/plugins
}
