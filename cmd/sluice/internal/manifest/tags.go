package manifest

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// nameBareTags is for a copy of the text that is only inspected. The parser leaves no trace of a tag that has no name.
var nameBareTags = strings.NewReplacer("! ", "!bare ", "!\t", "!bare\t", "!\n", "!bare\n")

// refuseTags finds a value such as `! (a && b)`. YAML takes the ! for a tag and drops it, which turns the expression round.
func refuseTags(node *yaml.Node) error {
	if strings.HasPrefix(node.Tag, "!") && !strings.HasPrefix(node.Tag, "!!") {
		return fmt.Errorf("line %d: put a value that begins with ! in quotes, or YAML drops that character", node.Line)
	}
	for _, child := range node.Content {
		if err := refuseTags(child); err != nil {
			return err
		}
	}
	return nil
}
