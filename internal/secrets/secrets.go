// Package secrets resolves references to Secrets, and keeps their values out of errors.
package secrets

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/providers"
)

// Source returns the data of a Secret in Sluice's namespace, and whether it exists.
type Source func(ctx context.Context, name string) (map[string][]byte, bool)

// Get implements providers.Secrets.
func (s Source) Get(ctx context.Context, ref v1alpha1.SecretKeyRef) (string, error) {
	data, found := s(ctx, ref.Name)
	if !found {
		return "", unusable("Secret %q does not exist in Sluice's namespace", ref.Name)
	}
	raw, found := data[ref.Key]
	if !found {
		return "", unusable("Secret %q has no key %q", ref.Name, ref.Key)
	}
	// Secrets are often made from files, which editors end with a newline and may begin with a byte order mark.
	value := strings.TrimSpace(strings.TrimPrefix(string(raw), "\ufeff"))
	if value == "" {
		return "", unusable("key %q of Secret %q is empty", ref.Key, ref.Name)
	}
	return value, nil
}

func unusable(format string, args ...any) error {
	return &providers.ReadError{Summary: "the provider's credentials are missing", Detail: fmt.Sprintf(format, args...)}
}

// Values are the values of some Secret keys at one moment.
type Values map[v1alpha1.SecretKeyRef]string

// Resolve looks up every reference that is not nil.
func Resolve(ctx context.Context, source providers.Secrets, refs ...*v1alpha1.SecretKeyRef) (Values, error) {
	values := Values{}
	for _, ref := range refs {
		if ref == nil {
			continue
		}
		value, err := source.Get(ctx, *ref)
		if err != nil {
			return nil, err
		}
		values[*ref] = value
	}
	return values, nil
}

// Of returns the value of ref, or nothing if ref is nil.
func (v Values) Of(ref *v1alpha1.SecretKeyRef) string {
	if ref == nil {
		return ""
	}
	return v[*ref]
}

// Redact removes the values, and any others given, from text that a server may have echoed them in.
func (v Values) Redact(s string, others ...string) string {
	var forms []string
	for _, value := range v {
		others = append(others, value)
	}
	for _, value := range others {
		if value != "" {
			quoted := strconv.Quote(value)
			forms = append(forms, value, quoted[1:len(quoted)-1], url.QueryEscape(value),
				base64.StdEncoding.EncodeToString([]byte(value)))
		}
	}
	// Longest first, or a value inside another would leave the rest of that one showing.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, form := range forms {
		pairs = append(pairs, form, "[redacted]")
	}
	return strings.NewReplacer(pairs...).Replace(s)
}
