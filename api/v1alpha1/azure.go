package v1alpha1

// AzureProvider is one region of one Azure subscription.
type AzureProvider struct {
	AzureIdentity `json:",inline"`

	// SubscriptionID is the one that the cluster's VMs are in.
	SubscriptionID GUID `json:"subscriptionID"`
	// Region is a location, such as eastus2.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z][a-z0-9]*$`
	Region string `json:"region"`
	// Endpoint takes the calls to Resource Manager in place of Azure's own.
	Endpoint URL `json:"endpoint,omitempty"`
	// CA holds the PEM certificates to trust in place of the system's.
	CA *SecretKeyRef `json:"ca,omitempty"`
}

// AzureIdentity says who Sluice is to Azure. With no client secret it is the pod's workload identity.
//
// +kubebuilder:validation:XValidation:rule=`!has(self.clientSecret) || has(self.tenantID) && has(self.clientID)`,message="clientSecret needs tenantID and clientID"
type AzureIdentity struct {
	// TenantID is the directory's ID or domain. Default: that of the workload identity.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-.a-zA-Z0-9]+$`
	TenantID string `json:"tenantID,omitempty"`
	// ClientID is that of an application or managed identity. Default: that of the workload identity.
	ClientID GUID `json:"clientID,omitempty"`
	// ClientSecret is the application's.
	ClientSecret *SecretKeyRef `json:"clientSecret,omitempty"`
	// Environment is which of Azure's clouds. Default Public.
	Environment AzureEnvironment `json:"environment,omitempty"`
	// AuthorityHost signs Sluice in, in place of the environment's own.
	// +kubebuilder:validation:XValidation:rule=`self.startsWith('https://')`,message="must start with https://"
	AuthorityHost URL `json:"authorityHost,omitempty"`
}

// GUID is an ID such as 00000000-0000-0000-0000-000000000000.
//
// +kubebuilder:validation:MaxLength=36
// +kubebuilder:validation:Pattern=`^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$`
type GUID string

// AzureEnvironment is one of Azure's clouds.
//
// +kubebuilder:validation:Enum=Public;USGovernment;China
type AzureEnvironment string

// The environments.
const (
	AzurePublic       AzureEnvironment = "Public"
	AzureUSGovernment AzureEnvironment = "USGovernment"
	AzureChina        AzureEnvironment = "China"
)
