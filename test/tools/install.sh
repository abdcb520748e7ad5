#!/usr/bin/env bash
# Usage: install.sh PROGRAM...
# Puts each program into .cache/bin, unless it is there: a link to the one in KUBEBUILDER_ASSETS or on PATH, or else
# a fresh install. Needs no root.
set -euo pipefail
tools=$(cd "$(dirname "$0")" && pwd)
cache=$(dirname "$(dirname "$tools")")/.cache
bin=$cache/bin
mkdir -p "$bin"
export CGO_ENABLED=0

kubernetes=1.34
# Prometheus 3.16. conda-forge and Debian have only version 2, which ignores lookback_delta.
prometheus=v0.316.0

progress() { "$tools/progress.sh" "$@"; }

link_existing() {
  local found
  found=$(PATH=${KUBEBUILDER_ASSETS:+$KUBEBUILDER_ASSETS:}$PATH command -v "$1") && ln -sf "$(realpath "$found")" "$bin/$1"
}

# from_conda PROGRAM PACKAGE
from_conda() {
  local conda prefix=$cache/conda/${2%%=*}
  conda=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  if [ ! -x "$prefix/bin/$1" ]; then
    rm -rf "$prefix"
    progress "Installing $2 from conda-forge" "$conda" create -y -q -p "$prefix" --override-channels -c conda-forge "$2" >&2 || return 1
  fi
  ln -sf "$prefix/bin/$1" "$bin/$1"
}

# from_debian PROGRAM PACKAGE unpacks a package.
from_debian() {
  command -v apt-get >/dev/null && mkdir -p "$cache/debian" &&
    (cd "$cache/debian" && apt-get download -qq "$2" 2>/dev/null && dpkg-deb -x "$2"_*.deb .) &&
    [ -x "$cache/debian/usr/bin/$1" ] && ln -sf "$cache/debian/usr/bin/$1" "$bin/$1"
}

from_envtest() {
  local assets
  assets=$(progress "Downloading Kubernetes $kubernetes" go run sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3 \
    use "$kubernetes.x" --bin-dir "$cache/envtest" -p path) &&
    ln -sf "$assets/$1" "$bin/$1"
}

# setup-envtest has no scheduler or controller manager. Kubernetes releases them for Linux.
from_kubernetes_release() {
  local url
  url=https://dl.k8s.io/release/v$kubernetes.3/bin/$(go env GOOS)/$(go env GOARCH)/$1
  progress "Downloading $1" curl -fsSL -o "$cache/$1" "$url" &&
    echo "$(curl -fsSL "$url.sha256")  $cache/$1" | shasum -a 256 -c - && install "$cache/$1" "$bin/$1"
}

# from_module PROGRAM PACKAGE builds at the version in the go.mod beside this script.
from_module() { progress "Building $1" go -C "$tools" build -o "$bin/$1" "$2"; }

# go_install PROGRAM [FLAG...] PACKAGE@VERSION
go_install() { GOBIN=$bin progress "Building $1" go install "${@:2}"; }

# module_version PROGRAM is that of the Go module which it was built from.
module_version() { go version -m "$bin/$1" 2>/dev/null | awk '$1 == "mod" { print $3 }'; }

# etcd before 3.5 fails watches that name no resource version.
usable_etcd() {
  link_existing etcd && [[ ! $("$bin/etcd" --version) =~ etcd\ Version:\ 3\.[0-4]\. ]] && return
  rm -f "$bin/etcd"
  return 1
}

for program in "$@"; do
  # Kueue's binary must match the manifests in its module.
  if [ "$program" = kueue ] && [ "$tools/go.mod" -nt "$bin/kueue" ]; then rm -f "$bin/kueue"; fi
  if [[ $program == prom* && $(module_version "$program") != "$prometheus" ]]; then rm -f "$bin/$program"; fi
  [ -x "$bin/$program" ] && continue
  case $program in
    kube-apiserver) link_existing "$program" || from_conda "$program" "kubernetes-server=$kubernetes" || from_envtest "$program" ;;
    kube-controller-manager | kube-scheduler) link_existing "$program" || from_conda "$program" "kubernetes-server=$kubernetes" || from_kubernetes_release "$program" ;;
    helm) link_existing "$program" || from_conda "$program" kubernetes-helm || go_install "$program" helm.sh/helm/v4/cmd/helm@v4.2.0 ;;
    moto_server) from_conda "$program" moto=5 || link_existing "$program" ;;
    victoria-metrics) link_existing "$program" || from_debian "$program" "$program" ;;
    # Debian's Alertmanager works only once it is installed, which takes root.
    alertmanager) link_existing "$program" || go_install "$program" github.com/prometheus/alertmanager/cmd/alertmanager@v0.28.1 ;;
    actionlint) link_existing "$program" || from_conda "$program" actionlint ;;
    kubectl) link_existing "$program" || from_conda "$program" "kubernetes-client=$kubernetes" || from_envtest "$program" ;;
    prometheus | promtool) go_install "$program" -tags remove_all_sd "github.com/prometheus/prometheus/cmd/$program@$prometheus" ;;
    etcd) usable_etcd || from_module etcd go.etcd.io/etcd/server/v3 ;;
    kueue) from_module kueue sigs.k8s.io/kueue/cmd/kueue ;;
    controller-gen) go_install "$program" sigs.k8s.io/controller-tools/cmd/controller-gen@v0.22.0 ;;
    golangci-lint) from_conda "$program" golangci-lint=2 || go_install "$program" github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0 ;;
    *) echo "install.sh: no recipe for $program" >&2 && exit 1 ;;
  esac || { echo "Could not install $program. Put it on PATH, or install micromamba, mamba or conda." >&2 && exit 1; }
done
