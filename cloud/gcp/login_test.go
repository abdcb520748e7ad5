package gcp

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
)

func TestOnlyAPersonsLoginNamesAProjectToCloudQuotas(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Named", r.Header.Get("X-Goog-User-Project"))
	}))
	defer server.Close()
	for file, want := range map[string]string{
		`{"type": "authorized_user"}`: "research", `{"type": "authorized_user", "quota_project_id": "billing"}`: "billing", `{"type": "service_account"}`: "", "": "",
	} {
		signedIn, err := loginOf(&google.Credentials{JSON: []byte(file)}, "research")
		if err != nil {
			t.Fatal(err)
		}
		transport := &readTransport{ctx: t.Context(), token: &oauth2.Token{}, userProject: signedIn.userProject, next: server.Client().Transport, pages: map[string]int{}}
		reply, err := (&http.Client{Transport: transport}).Get(server.URL + "/v1/projects/research/locations/global/services/compute.googleapis.com/quotaInfos/X")
		if err != nil || reply.Body.Close() != nil || reply.Header.Get("Named") != want {
			t.Errorf("%s: want %q, have %v, %v", file, want, reply, err)
		}
	}
}
