// Command image builds Sluice's container image without a container engine. Run it with `make image`.
package main

import (
	"archive/tar"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

func main() {
	image := flag.String("name", "", "repository:tag")
	platforms := flag.String("platforms", "", "comma-separated, such as linux/amd64,linux/arm64")
	ldflags := flag.String("ldflags", "", "flags for the Go linker")
	archive := flag.String("archive", "", "the OCI archive to write")
	push := flag.Bool("push", false, "push the image, with the credentials of `docker login`")
	flag.Parse()
	if err := run(*image, strings.Split(*platforms, ","), *ldflags, *archive, *push); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func run(image string, platforms []string, ldflags, archive string, push bool) error {
	tag, err := name.NewTag(image)
	if err != nil {
		return fmt.Errorf("IMAGE must be a repository and TAG a tag: %w", err)
	}
	// Without this, the default name would go to Docker Hub.
	if _, err := name.NewTag(image, name.StrictValidation); err != nil && push {
		return errors.New("to push, IMAGE must name a registry, as in IMAGE=registry.example.com/sluice")
	}
	index, err := buildIndex(platforms, ldflags)
	if err != nil {
		return err
	}
	digest, err := index.Digest()
	if err != nil {
		return err
	}
	if err := writeArchive(archive, tag, index); err != nil {
		return err
	}
	fmt.Printf("Wrote %s (%s)\n", archive, digest)
	if !push {
		return nil
	}
	if err := remote.WriteIndex(tag, index, remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return err
	}
	fmt.Printf("Pushed %s. For the chart's values:\n\nimage:\n  repository: %s\n  digest: %s\n", tag, tag.Context(), digest)
	return nil
}

func writeArchive(path string, tag name.Tag, index v1.ImageIndex) error {
	dir, err := os.MkdirTemp("", "sluice-image-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	folder, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	// containerd names what it imports by its own annotation, and spells Docker Hub as the kubelet does.
	names := map[string]string{
		"io.containerd.image.name":          strings.Replace(tag.Name(), name.DefaultRegistry+"/", "docker.io/", 1),
		"org.opencontainers.image.ref.name": tag.TagStr(),
	}
	if err := errors.Join(folder.AppendIndex(index, layout.WithAnnotations(names)), os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := tar.NewWriter(file)
	return errors.Join(out.AddFS(os.DirFS(dir)), out.Close(), file.Close())
}
