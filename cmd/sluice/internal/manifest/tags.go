package manifest

import (
	"bytes"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// lineBreak is all that YAML counts as one.
var lineBreak = regexp.MustCompile("\r\n|[\r\n\u0085\u2028\u2029]")

// markedLines are the lines of a file that have a ! in them, by their number.
type markedLines map[int][]rune

func linesOf(content []byte) markedLines {
	if !bytes.ContainsRune(content, '!') {
		return nil
	}
	lines := markedLines{}
	for i, line := range lineBreak.Split(string(content), -1) {
		if strings.Contains(line, "!") {
			lines[i+1] = []rune(line)
		}
	}
	return lines
}

// dropsMark finds a value such as `! (a && b)`. YAML takes the ! for a tag and drops it, which turns the expression round.
func (lines markedLines) dropsMark(node *yaml.Node) bool {
	if node.Style&yaml.TaggedStyle != 0 {
		return !strings.HasPrefix(node.Tag, "!!")
	}
	if node.Kind != yaml.ScalarNode {
		return false
	}
	// The parser keeps no trace of a tag that has no name, but the node begins at it, or at an anchor before it.
	line := lines[node.Line]
	column := node.Column - 1
	if node.Anchor != "" && column < len(line) && line[column] == '&' {
		column += len("&") + len(node.Anchor)
		for column < len(line) && (line[column] == ' ' || line[column] == '\t') {
			column++
		}
	}
	return column < len(line) && line[column] == '!'
}
