package chart

import (
	"archive/tar"
	"crypto/x509"
	"debug/elf"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

func run(t *testing.T, dir string, env []string, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	return string(output), unless(err == nil, "%s %s: %v\n%s", program, args, err, output)
}

// startRegistry returns its address, and the environment of someone who has logged in to it.
func startRegistry(t *testing.T) (string, []string) {
	inner, token := registry.New(registry.Logger(log.New(io.Discard, "", 0))), base64.StdEncoding.EncodeToString([]byte("user:password"))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Basic "+token {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		inner.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	address, config := server.Listener.Addr().String(), t.TempDir()
	must(t, os.WriteFile(filepath.Join(config, "config.json"), fmt.Appendf(nil, `{"auths": {%q: {"auth": %q}}}`, address, token), 0o600))
	return address, []string{"DOCKER_CONFIG=" + config}
}

func unpack(t *testing.T, archive io.ReadCloser) string {
	dir := t.TempDir()
	for files := tar.NewReader(archive); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			must(t, archive.Close())
			return dir
		}
		must(t, err)
		path, mode := filepath.Join(dir, header.Name), header.FileInfo().Mode()
		if mode.IsDir() {
			must(t, os.MkdirAll(path, mode.Perm()))
			continue
		}
		content, err := io.ReadAll(files)
		must(t, errors.Join(err, os.WriteFile(path, content, mode)))
	}
}

// Only this machine's platform is built, since another would compile everything anew.
func TestThePushedImageRuns(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the image's binary runs only on Linux")
	}
	address, loggedIn := startRegistry(t)
	archive := filepath.Join(t.TempDir(), "image.tar")
	output, err := run(t, bed.Root, loggedIn, "make", "image", "PUSH=1", "IMAGE="+address+"/sluice", "TAG=test", "VERSION=v9.8.7", "PLATFORMS=linux/"+runtime.GOARCH, "ARCHIVE="+archive)
	must(t, err)

	tag, err := name.NewTag(address + "/sluice:test")
	must(t, err)
	pushed, err := remote.Get(tag, remote.WithAuth(&authn.Basic{Username: "user", Password: "password"}), remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	must(t, err)
	if !strings.Contains(output, "digest: "+pushed.Digest.String()) {
		t.Errorf("want the digest %s in:\n%s", pushed.Digest, output)
	}
	file, err := os.Open(archive)
	must(t, err)
	saved, err := layout.ImageIndexFromPath(unpack(t, file))
	must(t, err)
	_, err = saved.ImageIndex(pushed.Digest)
	must(t, errors.Join(err, validate.Index(saved)))

	image, err := pushed.Image()
	must(t, err)
	config, err := image.ConfigFile()
	must(t, err)
	if config.Config.User != "65532:65532" {
		t.Errorf("it runs as %q", config.Config.User)
	}
	root := unpack(t, mutate.Extract(image))
	binary := filepath.Join(root, config.Config.Entrypoint[0])
	program, err := elf.Open(binary)
	must(t, err)
	if program.Section(".interp") != nil {
		t.Error("the binary needs a dynamic loader, and the image has none")
	}
	must(t, program.Close())
	if output, err := run(t, root, nil, binary, "version"); err != nil || !strings.HasPrefix(output, "sluice v9.8.7 ") {
		t.Errorf("version gives %q, %v", output, err)
	}
	wantPublicRoots(t, filepath.Join(root, "etc/ssl/certs/ca-certificates.crt"))
}

func wantPublicRoots(t *testing.T, path string) {
	rest, err := os.ReadFile(path)
	must(t, err)
	var names []string
	for block, rest := pem.Decode(rest); block != nil; block, rest = pem.Decode(rest) {
		certificate, err := x509.ParseCertificate(block.Bytes)
		must(t, err)
		names = append(names, certificate.Subject.CommonName)
	}
	for _, want := range []string{"Amazon Root CA 1", "GTS Root R1", "ISRG Root X1"} {
		if !slices.Contains(names, want) {
			t.Errorf("the image does not trust %s", want)
		}
	}
}

func TestGoInstallGivesABinaryThatWorksElsewhere(t *testing.T) {
	dir := t.TempDir()
	_, err := run(t, bed.Root, []string{"GOBIN=" + dir}, "go", "install", "-buildvcs=auto", "./cmd/sluice")
	must(t, err)
	// A copy of the source with no history has no commit to know.
	if commit, err := run(t, bed.Root, nil, "git", "rev-parse", "--short=12", "HEAD"); err == nil {
		if version, err := run(t, dir, nil, filepath.Join(dir, "sluice"), "version"); !strings.Contains(version, strings.TrimSpace(commit)) {
			t.Errorf("the version is %q, without the commit %s: %v", version, commit, err)
		}
	}
	// Validation needs the CRDs, which must travel in the binary.
	const policy = `{apiVersion: sluice.dev/v1alpha1, kind: GatePolicy, metadata: {name: p}, spec: {mode: %s, gates: [{name: g, tenantQuota: {limits: {cpu: 1}}}]}}`
	check := func(mode string) error {
		must(t, os.WriteFile(filepath.Join(dir, "policy.yaml"), fmt.Appendf(nil, policy, mode), 0o600))
		_, err := run(t, dir, nil, filepath.Join(dir, "sluice"), "check", "--offline", "-f", "policy.yaml")
		return err
	}
	must(t, check("Shadow"))
	wantRefusal(t, check("Shady"), "spec.mode")
}
