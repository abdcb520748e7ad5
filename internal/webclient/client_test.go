package webclient_test

import (
	"compress/gzip"
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/util/cert"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/gatetest"
	"sluice.dev/sluice/internal/webclient"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func connect(t *testing.T, address, fields string, secrets map[string]string) *webclient.Client {
	t.Helper()
	client, err := webclient.New(gatetest.Parse[v1alpha1.Endpoint](t, `{url: "`+address+`", `+fields+`}`), gatetest.Secrets(secrets))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

// ask returns the body of a good reply, or else the error in words.
func ask(t *testing.T, client *webclient.Client) string {
	reply, err := client.Do(t.Context(), webclient.Request{Path: "/q", Form: url.Values{"query": {"up"}}})
	switch {
	case err != nil:
		return err.Error()
	case reply.Status != http.StatusOK:
		return reply.StatusError(string(reply.Body)).Error()
	default:
		return string(reply.Body)
	}
}

func wantWords(t *testing.T, have string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(have, word) {
			t.Errorf("want %q in %q", word, have)
		}
	}
}

func echo(w http.ResponseWriter, r *http.Request) {
	_, _ = fmt.Fprint(w, r.RequestURI, " ", r.Header.Get("Authorization"), " ", r.Header.Get("X-Scope-OrgID"), " ", r.Header.Get("X-Key"))
}

func tokenEndpoint(t *testing.T, issued *atomic.Int32) string {
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, secret, _ := r.BasicAuth()
		w.Header().Set("Content-Type", "application/json")
		if r.Header.Get("X-Key") != "" || r.FormValue("assertion") == "" && (secret != "s3cret" || r.FormValue("audience") != "prom" || r.FormValue("scope") != "read") {
			w.WriteHeader(http.StatusBadRequest)
			_, _ = fmt.Fprintf(w, `{"error": "invalid_client", "error_description": %q}`, r.Header.Get("Authorization")+r.Form.Encode())
			return
		}
		_, _ = fmt.Fprintf(w, `{"access_token": "fetched-%d", "token_type": "Bearer", "expires_in": 3600}`, issued.Add(1))
	})
}

func oauth2(tokenURL string) string {
	return `auth: {oauth2: {tokenURL: "` + tokenURL + `", clientID: sluice, clientSecret: {name: s, key: secret}, scopes: [read], endpointParams: {audience: prom}}}`
}

func serviceAccountKey(t *testing.T, kind, tokenURL string) string {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	encoded, _ := json.Marshal(map[string]string{"type": kind, "client_email": "sluice@example.com", "token_uri": tokenURL,
		"private_key": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))})
	return string(encoded)
}

func TestEachKindOfAuthGoesWithHeadersAndParameters(t *testing.T) {
	// The AWS SDK must find nothing of this machine's.
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	t.Setenv("AWS_PROFILE", "")
	t.Setenv("AWS_CA_BUNDLE", "")
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_ENDPOINT_URL", serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>ASSUMED-%s</AccessKeyId><SecretAccessKey>x</SecretAccessKey>
<SessionToken>t</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>`, r.FormValue("ExternalId"))
	}))
	var issued atomic.Int32
	tokens := tokenEndpoint(t, &issued)
	secrets := map[string]string{"secret": "\ufeffs3cret\r\n", "id": "AKID", "google": serviceAccountKey(t, "service_account", tokens)}
	const keys = "region: eu-west-1, accessKeyID: {name: s, key: id}, secretAccessKey: {name: s, key: secret}"
	for auth, words := range map[string][]string{
		"auth: {bearerToken: {name: s, key: secret}}":                     {"Bearer s3cret "},
		"auth: {basic: {username: me, password: {name: s, key: secret}}}": {"Basic bWU6czNjcmV0 "},
		oauth2(tokens): {"Bearer fetched-"},
		"auth: {google: {credentials: {name: s, key: google}}}":                                       {"Bearer fetched-"},
		"auth: {sigv4: {" + keys + "}}":                                                               {"Credential=AKID/", "/eu-west-1/aps/aws4_request", "x-scope-orgid"},
		"auth: {sigv4: {" + keys + ", roleARN: 'arn:aws:iam::111122223333:role/r', externalID: ext}}": {"Credential=ASSUMED-ext/"},
	} {
		client := connect(t, serve(t, echo)+"/prefix/", auth+", headers: {X-Scope-OrgID: a|b}, secretHeaders: {X-Key: {name: s, key: secret}}, queryParams: {ns: 'a b&c'}", secrets)
		for range 2 {
			wantWords(t, ask(t, client), append(words, "/prefix/q?ns=a%20b%26c ", " a|b s3cret")...)
		}
	}
	if issued.Load() != 2 {
		t.Errorf("%d tokens for two clients", issued.Load())
	}
}

func TestOnlyAServiceAccountKeyIsTakenForGoogle(t *testing.T) {
	client := connect(t, serve(t, echo), "auth: {google: {credentials: {name: s, key: k}}}", map[string]string{"k": serviceAccountKey(t, "external_account", "http://127.0.0.1:1")})
	wantWords(t, ask(t, client), "is not a service account's JSON key")
}

func TestAPrivateCAAndAClientCertificateRotate(t *testing.T) {
	newPair := func(name string) (string, string) {
		certificate, key, err := cert.GenerateSelfSignedCertKey(name, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		return string(certificate), string(key)
	}
	serverCert, serverKey := newPair("prometheus.internal")
	pair, err := tls.X509KeyPair([]byte(serverCert), []byte(serverKey))
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = fmt.Fprint(w, r.TLS.PeerCertificates[0].DNSNames) }))
	server.TLS, server.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{pair}, ClientAuth: tls.RequireAnyClientCert}, log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()

	secrets := map[string]string{}
	secrets["crt"], secrets["key"] = newPair("first")
	secrets["ca"] = secrets["crt"]
	const identity = "cert: {name: s, key: crt}, key: {name: s, key: key}"
	client := connect(t, server.URL, "tls: {serverName: prometheus.internal, ca: {name: s, key: ca}, "+identity+"}", secrets)
	wantWords(t, ask(t, client), "certificate is not trusted")
	wantWords(t, ask(t, connect(t, server.URL, "tls: {insecureSkipVerify: true, "+identity+"}", secrets)), "[first]")
	secrets["ca"] = strings.ReplaceAll(serverCert, "\n", "\r\n")
	wantWords(t, ask(t, client), "[first]")
	secrets["crt"], secrets["key"] = newPair("second")
	wantWords(t, ask(t, client), "[second]")
	secrets["key"] = "not a key"
	wantWords(t, ask(t, client), "credentials are unusable")
}

func TestAForwardProxyIsUsed(t *testing.T) {
	wantWords(t, ask(t, connect(t, "http://127.0.0.1:1", `proxyURL: "`+serve(t, echo)+`"`, nil)), "http://127.0.0.1:1/q")
}

func TestNoRedirectIsFollowed(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") })
	redirecting := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
	})
	wantWords(t, ask(t, connect(t, redirecting, "", nil)), "redirects are not followed")
	wantWords(t, ask(t, connect(t, elsewhere, oauth2(redirecting), map[string]string{"secret": "s3cret"})), "could not sign in", "307")
}

func TestCredentialsThatAServerEchoesAreNotShown(t *testing.T) {
	refusing := serve(t, func(w http.ResponseWriter, r *http.Request) { w.WriteHeader(http.StatusUnauthorized); echo(w, r) })
	tokens := tokenEndpoint(t, new(atomic.Int32))
	for _, c := range []struct{ auth, secret string }{
		{"auth: {basic: {username: me, password: {name: s, key: secret}}}", "s3cret"},
		{"secretHeaders: {X-Key: {name: s, key: secret}}", "s3cret"},
		{"auth: {bearerToken: {name: s, key: secret}}", "s3cret\nsecond line"},
		{oauth2(tokens), "s3cret"},
		{oauth2(tokens), "wrong s3cret"},
	} {
		if shown := ask(t, connect(t, refusing, c.auth, map[string]string{"secret": c.secret})); strings.Contains(shown, "s3cret") || strings.Contains(shown, "bWU6") || strings.Contains(shown, "fetched") || strings.Contains(shown, "c2x1") {
			t.Errorf("%s shows %s", c.auth, shown)
		}
	}
}

func TestRetryAfterIsReadAsSecondsOrADate(t *testing.T) {
	for _, header := range []string{"120", time.Now().Add(2 * time.Minute).UTC().Format(http.TimeFormat)} {
		reply, err := connect(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", header)
			w.WriteHeader(http.StatusTooManyRequests)
		}), "", nil).Do(t.Context(), webclient.Request{})
		if err != nil {
			t.Fatal(err)
		}
		if after := reply.StatusError("").RetryAfter; after < time.Minute || after > 2*time.Minute {
			t.Errorf("%s gives %s", header, after)
		}
	}
}

func TestAnEndlessReplyIsRefusedAtTheLimitCompressedOrNot(t *testing.T) {
	for _, compressed := range []bool{false, true} {
		address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			out := io.Writer(w)
			if compressed {
				w.Header().Set("Content-Encoding", "gzip")
				out, _ = gzip.NewWriterLevel(w, gzip.BestSpeed)
			}
			for zeros := make([]byte, 64<<10); ; {
				if _, err := out.Write(zeros); err != nil {
					return
				}
			}
		})
		wantWords(t, ask(t, connect(t, address, "", nil)), "larger than 16 MiB")
	}
}

func TestMistakesInAnEndpointNameTheirField(t *testing.T) {
	for fields, words := range map[string]string{
		"headers: {authorization: x}":                                           "headers: \"authorization\" cannot be set here",
		`headers: {X-A: "a\nHost: b"}`:                                          "headers: \"X-A\" has a character",
		"tls: {insecureSkipVerify: true}":                                       "tls: has no effect",
		"secretHeaders: {Authorization: {name: s, key: k}}, auth: {google: {}}": "secretHeaders:",
	} {
		_, err := webclient.New(gatetest.Parse[v1alpha1.Endpoint](t, `{url: "http://127.0.0.1:1", `+fields+`}`), nil)
		wantWords(t, fmt.Sprint(err), words)
	}
}
