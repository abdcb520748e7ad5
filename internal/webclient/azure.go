package webclient

import (
	"context"
	"fmt"
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"golang.org/x/oauth2"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/azureauth"
)

// azureTokens are for Azure Monitor's query endpoint. The credential keeps each for as long as it lasts.
type azureTokens struct {
	credential azcore.TokenCredential
	scope      string
}

func newAzureTokens(identity v1alpha1.AzureIdentity, clientSecret string, client *http.Client) (oauth2.TokenSource, error) {
	credential, err := azureauth.Credential(identity, clientSecret, client)
	if err != nil {
		return nil, fmt.Errorf("auth.azure: %w", err)
	}
	return azureTokens{credential, azureauth.EnvironmentOf(identity).Monitor + "/.default"}, nil
}

func (a azureTokens) Token() (*oauth2.Token, error) {
	token, err := a.credential.GetToken(context.Background(), policy.TokenRequestOptions{Scopes: []string{a.scope}})
	return &oauth2.Token{AccessToken: token.Token, Expiry: token.ExpiresOn}, err
}
