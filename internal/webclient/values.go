package webclient

// HasMoreValuesThan counts the JSON values in the body, without decoding or checking them. Once decoded, a value of
// two bytes takes up to some hundreds, so the limit on bytes does not bound memory by itself.
func (r *Reply) HasMoreValuesThan(limit int) bool {
	count, inString, opened := 1, false, false
	for i := 0; i < len(r.Body) && count <= limit; i++ {
		switch c := r.Body[i]; {
		case inString && c == '\\':
			i++
		case inString:
			inString = c != '"'
		case c > ' ':
			if c == ',' || opened && c != ']' && c != '}' {
				count++
			}
			inString, opened = c == '"', c == '[' || c == '{'
		}
	}
	return count > limit
}
