package fakecloud

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"sync"
)

var privateKey = sync.OnceValue(func() []byte {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
})

// Secret is the data of made-up credentials, which lead nowhere but here.
func (c *Cloud) Secret() map[string]string {
	if c.Vendor == "aws" {
		return map[string]string{"id": "AKIASTANDIN", "secret": "stand-in-secret-key"}
	}
	if c.Vendor == "azure" {
		return map[string]string{"secret": clientSecret, "ca": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Certificate().Raw}))}
	}
	key, _ := json.Marshal(object{"type": "service_account", "client_email": "sluice@example.com", "private_key": string(privateKey()), "token_uri": c.URL + "/token"})
	return map[string]string{"key.json": string(key)}
}

// ProviderSpec is the YAML of a GateProvider's spec that uses the Secret of the given name, with more fields if given.
func (c *Cloud) ProviderSpec(secret, more string) string {
	if c.Vendor == "aws" {
		return fmt.Sprintf("{aws: {region: %s, endpoint: %q, accessKeyID: {name: %[3]s, key: id}, secretAccessKey: {name: %[3]s, key: secret}, %s}}", c.Region, c.URL, secret, more)
	}
	if c.Vendor == "azure" {
		return fmt.Sprintf("{azure: {subscriptionID: %s, region: %s, endpoint: %q, authorityHost: %[3]q, tenantID: tenant, clientID: %s, clientSecret: {name: %[5]s, key: secret}, ca: {name: %[5]s, key: ca}, %s}}",
			Subscription, c.Region, c.URL, ClientID, secret, more)
	}
	return fmt.Sprintf("{gcp: {project: %s, region: %s, endpoint: %q, credentials: {name: %s, key: key.json}, %s}}", Project, c.Region, c.URL, secret, more)
}

// Manifests are a GateProvider and its Secret, both of the given name.
func (c *Cloud) Manifests(name string) string {
	data, _ := json.Marshal(c.Secret())
	return fmt.Sprintf(`
{apiVersion: v1, kind: Secret, metadata: {name: %[1]s, namespace: sluice-system}, stringData: %[2]s}
---
{apiVersion: sluice.dev/v1alpha1, kind: GateProvider, metadata: {name: %[1]s}, spec: %[3]s}
`, name, data, c.ProviderSpec(name, ""))
}
