// Package markdown writes the generated pages of the manual.
package markdown

import (
	"fmt"
	"os"
	"strings"
)

// A Page is built from the top down.
type Page struct {
	text strings.Builder
}

// New starts a page that says where to edit it.
func New(title, source string) *Page {
	p := &Page{}
	fmt.Fprintf(&p.text, "<!-- Written by `make generate` from %s. -->\n", source)
	p.Block("# " + title)
	return p
}

// Block adds Markdown as it stands.
func (p *Page) Block(markdown string) { p.text.WriteString("\n" + markdown + "\n") }

// Table adds rows of plain text with code spans. The first is the header.
func (p *Page) Table(rows [][]string) {
	p.text.WriteString("\n")
	for i, row := range rows {
		for _, text := range row {
			p.text.WriteString("| " + cell(text) + " ")
		}
		if p.text.WriteString("|\n"); i == 0 {
			p.text.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
}

func cell(text string) string {
	parts := strings.Split(strings.Join(strings.Fields(text), " "), "`")
	for outside := 0; outside < len(parts); outside += 2 {
		parts[outside] = strings.NewReplacer("<", "&lt;", "*", `\*`).Replace(parts[outside])
	}
	return strings.ReplaceAll(strings.Join(parts, "`"), "|", `\|`)
}

// Code joins names as code spans.
func Code(names ...string) string {
	if len(names) == 0 {
		return ""
	}
	return "`" + strings.Join(names, "`, `") + "`"
}

// Save writes the page to a file.
func (p *Page) Save(path string) error { return os.WriteFile(path, []byte(p.text.String()), 0o644) }
