package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"k8s.io/client-go/rest"

	"sluice.dev/sluice/test/internal/fakecloud"
	"sluice.dev/sluice/test/internal/testbed"
)

// newHandler serves what Headlamp's frontend asks of its server and, under /bed, the tests' controls.
func newHandler(site string, bed *testbed.Bed, prometheus *testbed.Prometheus, sluice *testbed.Process, cloud *fakecloud.Cloud) (http.Handler, error) {
	cluster, err := clusterProxy(bed.Config)
	if err != nil {
		return nil, err
	}
	watches := newWatches()
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir(site)))
	mux.Handle("/clusters/test/", http.StripPrefix("/clusters/test", watches.around(cluster)))
	mux.HandleFunc("GET /c/", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, filepath.Join(site, "index.html"))
	})
	mux.HandleFunc("GET /plugins", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `[{"path": "plugins/sluice", "type": "user", "name": "sluice"}]`)
	})
	mux.HandleFunc("GET /bed/freeze", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"active": false}`) })
	mux.Handle("POST /bed/apply", control(func(ctx context.Context, manifests []byte) error {
		placeholders := strings.NewReplacer(
			"PROMETHEUS_URL", prometheus.URL,
			"AZURE_PROVIDER", cloud.Manifests("azure"),
			"MORNING_ZONE", testbed.MorningZone(time.Now()),
		)
		return bed.Apply(ctx, placeholders.Replace(string(manifests)))
	}))
	mux.HandleFunc("POST /bed/watches/cut", func(http.ResponseWriter, *http.Request) { watches.cut() })
	mux.HandleFunc("POST /bed/watches/mend", func(http.ResponseWriter, *http.Request) { watches.mend() })
	mux.HandleFunc("POST /bed/sluice/freeze", func(http.ResponseWriter, *http.Request) { sluice.Signal(syscall.SIGSTOP) })
	mux.HandleFunc("POST /bed/sluice/thaw", func(http.ResponseWriter, *http.Request) { sluice.Signal(syscall.SIGCONT) })
	mux.Handle("POST /bed/series", control(func(ctx context.Context, body []byte) error {
		var series map[string]float64
		if err := json.Unmarshal(body, &series); err != nil {
			return err
		}
		return prometheus.SetAll(ctx, series)
	}))
	return mux, nil
}

func control(act func(context.Context, []byte) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err == nil {
			err = act(r.Context(), body)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	}
}

// clusterProxy passes requests and WebSockets to the API server, as the administrator or as the cookie "user" says.
func clusterProxy(config *rest.Config) (http.Handler, error) {
	target, urlErr := url.Parse(config.Host)
	tlsConfig, tlsErr := rest.TLSConfigFor(config)
	return &httputil.ReverseProxy{
		Transport: &http.Transport{TLSClientConfig: tlsConfig},
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Set("Authorization", "Bearer "+config.BearerToken)
			if user, err := r.In.Cookie("user"); err == nil {
				r.Out.Header.Set("Impersonate-User", user.Value)
			}
		},
		// A closed page cancels its requests, which is not worth a log line.
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	}, errors.Join(urlErr, tlsErr)
}
