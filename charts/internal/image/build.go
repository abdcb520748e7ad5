package main

import (
	"archive/tar"
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// user is numeric, so that the kubelet can verify runAsNonRoot.
const user = "65532:65532"

func buildIndex(platforms []string, ldflags string) (v1.ImageIndex, error) {
	var index v1.ImageIndex = empty.Index
	for _, text := range platforms {
		architecture, isLinux := strings.CutPrefix(strings.TrimSpace(text), "linux/")
		if !isLinux || architecture == "" {
			return nil, fmt.Errorf("PLATFORMS: %q is not a platform such as linux/amd64", text)
		}
		platform := &v1.Platform{OS: "linux", Architecture: architecture}
		binary, err := compile(platform, ldflags)
		if err != nil {
			return nil, fmt.Errorf("building for %s: %w", platform, err)
		}
		image, err := assemble(platform, binary)
		if err != nil {
			return nil, err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: platform}})
	}
	return index, nil
}

func compile(platform *v1.Platform, ldflags string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "sluice-binary-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary := filepath.Join(dir, "sluice")
	cmd := exec.Command("go", "build", "-ldflags", "-s -w "+ldflags, "-o", binary, "./cmd/sluice")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+platform.OS, "GOARCH="+platform.Architecture), os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}

// assemble starts from an empty image. Nothing in it has a timestamp, so the same binary gives the same digest.
func assemble(platform *v1.Platform, binary []byte) (v1.Image, error) {
	license, err := os.ReadFile("LICENSE")
	if err != nil {
		return nil, err
	}
	layer, err := newLayer([]entry{
		{"LICENSE", 0o644, license},
		{"etc/", 0o755, nil},
		{"etc/ssl/", 0o755, nil},
		{"etc/ssl/certs/", 0o755, nil},
		{"etc/ssl/certs/ca-certificates.crt", 0o644, certificateAuthorities()},
		{"sluice", 0o755, binary},
	})
	if err != nil {
		return nil, err
	}
	image, err := mutate.ConfigFile(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON), &v1.ConfigFile{
		OS: platform.OS, Architecture: platform.Architecture, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{User: user, Entrypoint: []string{"/sluice"}, WorkingDir: "/"},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, layer)
}

// An entry is a file, or a folder if its name ends in a slash.
type entry struct {
	name    string
	mode    int64
	content []byte
}

func newLayer(entries []entry) (v1.Layer, error) {
	var buffer bytes.Buffer
	out := tar.NewWriter(&buffer)
	for _, e := range entries {
		if err := out.WriteHeader(&tar.Header{Name: e.name, Mode: e.mode, Size: int64(len(e.content))}); err != nil {
			return nil, err
		}
		if _, err := out.Write(e.content); err != nil {
			return nil, err
		}
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(buffer.Bytes())), nil }
	if err := out.Close(); err != nil {
		return nil, err
	}
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
}

// certificateAuthorities are Mozilla's, as the Go project publishes them, and so never the building machine's own.
func certificateAuthorities() []byte {
	var roots []byte
	for root := range bundle.Roots() {
		// A PEM file cannot say that a root is trusted only up to a date.
		if root.Constraint == nil {
			roots = append(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return roots
}
