// Package azureauth signs in to Microsoft Entra ID, for the azure provider and for Azure Monitor.
package azureauth

import (
	"cmp"
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"sluice.dev/sluice/api/v1alpha1"
)

// An Environment is the addresses of one of Azure's clouds.
type Environment struct{ Authority, ResourceManager, Monitor string }

// EnvironmentOf is the public cloud unless the identity names another.
func EnvironmentOf(identity v1alpha1.AzureIdentity) Environment {
	switch identity.Environment {
	case v1alpha1.AzureUSGovernment:
		return Environment{cloud.AzureGovernment.ActiveDirectoryAuthorityHost, "https://management.usgovcloudapi.net", "https://prometheus.monitor.azure.us"}
	case v1alpha1.AzureChina:
		return Environment{cloud.AzureChina.ActiveDirectoryAuthorityHost, "https://management.chinacloudapi.cn", "https://prometheus.monitor.azure.cn"}
	default:
		return Environment{cloud.AzurePublic.ActiveDirectoryAuthorityHost, "https://management.azure.com", "https://prometheus.monitor.azure.com"}
	}
}

// Credential uses the client secret or, with none, the pod's workload identity. The SDK's default chain would also try
// the Node's identity, and run programs.
func Credential(identity v1alpha1.AzureIdentity, clientSecret string, client *http.Client) (azcore.TokenCredential, error) {
	options := azcore.ClientOptions{
		Cloud:     cloud.Configuration{ActiveDirectoryAuthorityHost: cmp.Or(string(identity.AuthorityHost), EnvironmentOf(identity).Authority)},
		Transport: client, Retry: policy.RetryOptions{MaxRetries: -1},
	}
	// Discovery would ask Microsoft's own host about the one that was named.
	named := identity.AuthorityHost != ""
	if identity.ClientSecret != nil {
		return azidentity.NewClientSecretCredential(identity.TenantID, string(identity.ClientID), clientSecret,
			&azidentity.ClientSecretCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: named})
	}
	return azidentity.NewWorkloadIdentityCredential(&azidentity.WorkloadIdentityCredentialOptions{
		ClientOptions: options, DisableInstanceDiscovery: named, TenantID: identity.TenantID, ClientID: string(identity.ClientID),
	})
}
