#!/usr/bin/env bash
# Builds a release. Run it with `make release`, which sets its variables.
set -euo pipefail
fail() { echo "Error: $1" >&2 && exit 1; }

[[ $VERSION =~ ^[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]] || fail "VERSION: \"$VERSION\" is not a version such as 1.2.3"
read -ra platforms <<<"${PLATFORMS//,/ }"
for platform in "${platforms[@]}"; do
  [[ $platform =~ ^(linux|darwin)/[a-z0-9]+$ ]] || fail "PLATFORMS: \"$platform\" is not a platform such as linux/amd64 or darwin/arm64"
done
[ ${#platforms[@]} -gt 0 ] || fail "PLATFORMS is empty"

helm=.cache/bin/helm
stamp="-X sluice.dev/sluice/internal/version.stamped=v$VERSION"
# Everything is made aside, so that a failure leaves the last release whole.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
out=$work/out
mkdir -p "$out" "$DIST"

cat >"$out/sluice.yaml" <<MANIFEST
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: sluice
spec:
  version: v$VERSION
  homepage: https://sluice.dev
  shortDescription: See why Kueue jobs wait, and let them through
  description: The command line of Sluice, which holds Kueue's jobs until the world can take them.
  platforms:
MANIFEST

image_platforms=
for platform in "${platforms[@]}"; do
  os=${platform%/*} arch=${platform#*/}
  package=sluice_${VERSION}_${os}_$arch.tar.gz
  GOOS=$os GOARCH=$arch test/tools/progress.sh "Building for $platform" go build -ldflags "-s -w $stamp" -o "$work/sluice" ./cmd/sluice
  tar -czf "$out/$package" LICENSE -C "$work" sluice
  cat >>"$out/sluice.yaml" <<MANIFEST
  - selector:
      matchLabels: {os: $os, arch: $arch}
    uri: ${DOWNLOADS%/}/$package
    sha256: "$(shasum -a 256 "$out/$package" | cut -d ' ' -f 1)"
    bin: sluice
MANIFEST
  if [ "$os" = linux ]; then image_platforms+=,$platform; fi
done

if [ -n "$image_platforms" ]; then
  go run ./charts/internal/image -name "$IMAGE:$VERSION" -platforms "${image_platforms#,}" -ldflags "$stamp" \
    -archive "$out/sluice-image.tar" ${PUSH:+-push}
fi

# The packaged chart names the release's image, so that it installs with no values.
cp -R charts/sluice "$work/chart"
sed "s|^  repository: \"\"|  repository: \"$IMAGE\"|" charts/sluice/values.yaml >"$work/chart/values.yaml"
$helm package "$work/chart" --version "$VERSION" --app-version "$VERSION" --destination "$out" >/dev/null
{
  printf 'apiVersion: v1\nkind: Namespace\nmetadata:\n  name: sluice-system\n'
  $helm template sluice "$out/sluice-$VERSION.tgz" --namespace sluice-system --include-crds --set crds.upgrade=false
} >"$out/install.yaml"

cp dist/sluice-headlamp.tar.gz "$out"
(cd "$out" && shasum -a 256 -- * >"$work/checksums.txt")
mv "$work/checksums.txt" "$out"/* "$DIST"
echo "The release is in $DIST:"
cut -d ' ' -f 3 "$DIST/checksums.txt"
