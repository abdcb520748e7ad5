// Command reference writes the manual's pages of API fields and flags into the folder that it is given.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: reference FOLDER")
	}
	api, err := apiPage()
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(api.Save(filepath.Join(os.Args[1], "api.md")), flagsPage().Save(filepath.Join(os.Args[1], "flags.md"))); err != nil {
		log.Fatal(err)
	}
}
