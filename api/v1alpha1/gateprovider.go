package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// GateProvider says where gates ask their questions, and with which credentials.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:scope=Cluster,categories=sluice
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Type",type=string,JSONPath=`.status.type`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
type GateProvider struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec GateProviderSpec `json:"spec"`
	// +optional
	Status GateProviderStatus `json:"status,omitzero"`
}

// GateProviderList is a list of GateProviders.
//
// +kubebuilder:object:root=true
type GateProviderList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []GateProvider `json:"items"`
}

// GateProviderSpec describes exactly one backend.
//
// +kubebuilder:validation:XValidation:rule=`[has(self.prometheus), has(self.aws), has(self.gcp), has(self.azure), has(self.http)].exists_one(x, x)`,message="needs exactly one of prometheus, aws, gcp, azure, http"
type GateProviderSpec struct {
	// Timeout bounds each read. Default 10s, for aws and gcp 30s, and for azure 1m.
	// +kubebuilder:validation:XValidation:rule=`self.matches('[1-9]')`,message="must be more than zero"
	Timeout Duration `json:"timeout,omitempty"`
	// Prometheus is a server with the Prometheus query API, for promql gates.
	Prometheus *Endpoint `json:"prometheus,omitempty"`
	// AWS is an account and Region, for cloud gates.
	AWS *AWSProvider `json:"aws,omitempty"`
	// GCP is a project and region, for cloud gates.
	GCP *GCPProvider `json:"gcp,omitempty"`
	// Azure is a subscription and region, for cloud gates.
	Azure *AzureProvider `json:"azure,omitempty"`
	// HTTP is a server that answers a GET with JSON, for http gates.
	HTTP *Endpoint `json:"http,omitempty"`
}

// CloudBackends names the fields of a GateProviderSpec that a cloud gate can use.
func CloudBackends() []string { return []string{"aws", "gcp", "azure"} }

// Endpoint is an HTTP server and the way to reach it.
type Endpoint struct {
	// URL is the base address, with any path prefix.
	URL URL `json:"url"`
	// Headers are sent with every request.
	// +kubebuilder:validation:MaxProperties=32
	Headers map[string]string `json:"headers,omitempty"`
	// SecretHeaders are sent with every request, their values taken from Secrets.
	// +kubebuilder:validation:MaxProperties=32
	SecretHeaders map[string]SecretKeyRef `json:"secretHeaders,omitempty"`
	// QueryParams are added to every request's URL.
	// +kubebuilder:validation:MaxProperties=32
	QueryParams map[string]string `json:"queryParams,omitempty"`
	// ProxyURL is a forward proxy. Default: HTTPS_PROXY, HTTP_PROXY and NO_PROXY in Sluice's environment.
	ProxyURL URL `json:"proxyURL,omitempty"`
	// TLS sets whom to trust, and the client certificate.
	TLS *TLS `json:"tls,omitempty"`
	// Auth sets how requests are authenticated.
	Auth *Auth `json:"auth,omitempty"`
}

// TLS configures the connection to an https URL.
//
// +kubebuilder:validation:XValidation:rule=`has(self.cert) == has(self.key)`,message="cert and key go together"
type TLS struct {
	// CA holds the PEM certificates to trust in place of the system's.
	CA *SecretKeyRef `json:"ca,omitempty"`
	// Cert is the PEM client certificate.
	Cert *SecretKeyRef `json:"cert,omitempty"`
	// Key is the client certificate's PEM private key.
	Key *SecretKeyRef `json:"key,omitempty"`
	// ServerName is the name that the server's certificate must have, if not the URL's host.
	// +kubebuilder:validation:MaxLength=253
	ServerName string `json:"serverName,omitempty"`
	// InsecureSkipVerify accepts any server certificate.
	InsecureSkipVerify bool `json:"insecureSkipVerify,omitempty"`
}

// Auth is at most one way to authenticate.
//
// +kubebuilder:validation:MaxProperties=1
type Auth struct {
	// BearerToken is sent in the Authorization header.
	BearerToken *SecretKeyRef `json:"bearerToken,omitempty"`
	// Basic is HTTP basic authentication.
	Basic *BasicAuth `json:"basic,omitempty"`
	// OAuth2 gets tokens by the client credentials grant.
	OAuth2 *OAuth2 `json:"oauth2,omitempty"`
	// SigV4 signs requests for AWS.
	SigV4 *SigV4 `json:"sigv4,omitempty"`
	// Google gets tokens for Google Cloud.
	Google *GoogleAuth `json:"google,omitempty"`
	// Azure gets tokens for Azure Monitor's managed Prometheus.
	Azure *AzureIdentity `json:"azure,omitempty"`
}

// BasicAuth is a user name and a password.
type BasicAuth struct {
	// Username is the user's name.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^[^:]+$`
	Username string `json:"username"`
	// Password is the user's password.
	Password SecretKeyRef `json:"password"`
}

// OAuth2 is the client credentials grant.
type OAuth2 struct {
	// TokenURL is the token endpoint.
	TokenURL URL `json:"tokenURL"`
	// ClientID identifies Sluice to the token endpoint.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	ClientID string `json:"clientID"`
	// ClientSecret goes with ClientID.
	ClientSecret SecretKeyRef `json:"clientSecret"`
	// Scopes are the scopes to ask for.
	// +kubebuilder:validation:MaxItems=32
	// +listType=atomic
	Scopes []string `json:"scopes,omitempty"`
	// EndpointParams are further parameters of the token request, such as audience.
	// +kubebuilder:validation:MaxProperties=32
	EndpointParams map[string]string `json:"endpointParams,omitempty"`
}

// AWSIdentity says who Sluice is to AWS. With no keys it is the pod's own identity.
//
// +kubebuilder:validation:XValidation:rule=`has(self.accessKeyID) == has(self.secretAccessKey)`,message="accessKeyID and secretAccessKey go together"
// +kubebuilder:validation:XValidation:rule=`!has(self.externalID) || has(self.roleARN)`,message="externalID needs roleARN"
type AWSIdentity struct {
	// Region is the AWS Region, such as us-east-1.
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^[a-z]+(-[a-z]+)+-[0-9]+$`
	Region string `json:"region"`
	// RoleARN is a role to assume.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:Pattern=`^arn:[-a-z]+:iam::[0-9]{12}:role/.+$`
	RoleARN string `json:"roleARN,omitempty"`
	// ExternalID is presented when assuming RoleARN.
	// +kubebuilder:validation:MaxLength=1224
	ExternalID string `json:"externalID,omitempty"`
	// AccessKeyID is a static key's ID.
	AccessKeyID *SecretKeyRef `json:"accessKeyID,omitempty"`
	// SecretAccessKey is a static key's secret.
	SecretAccessKey *SecretKeyRef `json:"secretAccessKey,omitempty"`
}

// SigV4 is AWS Signature Version 4.
type SigV4 struct {
	AWSIdentity `json:",inline"`

	// Service is the signing name. Default aps, Amazon Managed Service for Prometheus.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[-a-z0-9]+$`
	Service string `json:"service,omitempty"`
}

// GoogleAuth gets tokens with the scope monitoring.read.
type GoogleAuth struct {
	// Credentials is a service account's JSON key. Default: the pod's own identity.
	Credentials *SecretKeyRef `json:"credentials,omitempty"`
}

// GateProviderStatus says whether the provider can be used.
type GateProviderStatus struct {
	// Type is the kind of backend.
	Type string `json:"type,omitempty"`
	// Checks are the AdmissionChecks whose policies read from the provider.
	// +listType=atomic
	Checks []string `json:"checks,omitempty"`
	// Conditions holds Ready.
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=8
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
