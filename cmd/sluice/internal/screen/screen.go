// Package screen lays out text for a person. Nothing that it is given can act on the terminal.
package screen

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"golang.org/x/term"

	"sluice.dev/sluice/internal/text"
)

const longestPart = 2048

// The colours are of equal length, so that they widen every cell of a table alike.
const (
	red    = "\x1b[31m"
	green  = "\x1b[32m"
	yellow = "\x1b[33m"
	plain  = "\x1b[39m"
)

// A State is a word that has a colour.
type State string

func (s State) colour() string {
	switch s {
	case "Open", "Valid", "Ready", "Running", "Starting", "Finished":
		return green
	case "Closed", "Invalid", "NotReady", "Held", "Rejected", "QueueInactive":
		return red
	case "Unknown", "Pending", "Retry", "BackingOff", "Parked", "Paused", "PreemptionGated", "Queued", "NoWorkload", "Deactivated", "Evicted":
		return yellow
	default:
		return plain
	}
}

// Tinted is text in the colour of a state.
type Tinted struct {
	Text string
	As   State
}

// A Row is the cells of one line of a table.
type Row []any

// A Page collects text until Flush.
type Page struct {
	out    io.Writer
	colour bool
	buffer bytes.Buffer
}

// New returns a page that has colour only on a terminal whose user has not declined it.
func New(out io.Writer) *Page {
	file, isFile := out.(*os.File)
	return &Page{out: out, colour: isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func (p *Page) render(part any) string {
	colour := plain
	switch part := part.(type) {
	case State:
		colour = part.colour()
	case Tinted:
		colour = part.As.colour()
	}
	words := text.Line(fmt.Sprint(part), longestPart)
	if p.colour {
		return colour + words + plain
	}
	return words
}

func (t Tinted) String() string { return t.Text }

// Line writes the parts with nothing between them.
func (p *Page) Line(parts ...any) {
	for _, part := range parts {
		p.buffer.WriteString(p.render(part))
	}
	p.buffer.WriteByte('\n')
}

// Gap parts what follows from what came before, if anything did.
func (p *Page) Gap() {
	if p.buffer.Len() > 0 {
		p.Line()
	}
}

// Table aligns the rows' cells.
func (p *Page) Table(indent string, rows []Row) {
	var aligned strings.Builder
	table := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, p.render(cell))
		}
		// Writes to memory do not fail.
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush()
	for line := range strings.Lines(aligned.String()) {
		p.buffer.WriteString(indent + strings.TrimRight(line, " \n") + "\n")
	}
}

// Notes writes each on a line.
func (p *Page) Notes(notes []string) {
	for _, note := range notes {
		p.Line("Note: ", note)
	}
}

// Flush writes the page out.
func (p *Page) Flush() error {
	_, err := p.buffer.WriteTo(p.out)
	return err
}
