package main

import (
	"bytes"
	"io/fs"
	"os"
	"testing"
)

func TestTheCommittedFilesAreCurrent(t *testing.T) {
	repository := os.DirFS("../../..")
	files, err := generate(repository)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		if have, err := fs.ReadFile(repository, path); err != nil || !bytes.Equal(have, want) {
			t.Errorf("%s is out of date: run `make generate`", path)
		}
	}
}
