---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.22.0
  name: gateproviders.sluice.dev
spec:
  group: sluice.dev
  names:
    categories:
    - sluice
    kind: GateProvider
    listKind: GateProviderList
    plural: gateproviders
    singular: gateprovider
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.type
      name: Type
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: GateProvider says where gates ask their questions, and with which
          credentials.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: GateProviderSpec describes exactly one backend.
            properties:
              aws:
                description: AWS is an account and Region, for cloud gates.
                properties:
                  accessKeyID:
                    description: AccessKeyID is a static key's ID.
                    properties:
                      key:
                        description: Key within the Secret. White space around its
                          value is ignored.
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]+$
                        type: string
                      name:
                        description: Name of the Secret.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - key
                    - name
                    type: object
                  endpoint:
                    description: Endpoint takes the calls to EC2, Service Quotas and
                      STS in place of AWS's own.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: must be a URL that starts with http:// or https://
                      rule: self.matches('^https?://[^/]') && isURL(self) && size(url(self).getHostname())
                        > 0
                    - message: must not hold credentials; use auth
                      rule: '!self.matches(''^[a-z]+://[^/]*@'')'
                    - message: must not hold a query or fragment; use queryParams
                      rule: '!self.matches(''[?#]'')'
                  externalID:
                    description: ExternalID is presented when assuming RoleARN.
                    maxLength: 1224
                    type: string
                  quotaCodes:
                    description: QuotaCodes says which quotas some instance types
                      count against, in place of Sluice's own table.
                    items:
                      description: AWSQuotaCodes are the vCPU quotas of some instance
                        types.
                      properties:
                        onDemand:
                          description: OnDemand is a quota code, such as L-417A185B.
                          pattern: ^L-[0-9A-Z]{8}$
                          type: string
                        prefix:
                          description: Prefix is how the instance types' names begin,
                            such as p6. The longest that matches wins.
                          maxLength: 63
                          pattern: ^[a-z][-a-z0-9.]*$
                          type: string
                        spot:
                          description: Spot is a quota code.
                          pattern: ^L-[0-9A-Z]{8}$
                          type: string
                      required:
                      - prefix
                      type: object
                      x-kubernetes-validations:
                      - message: needs onDemand or spot
                        rule: has(self.onDemand) || has(self.spot)
                    maxItems: 32
                    type: array
                    x-kubernetes-list-map-keys:
                    - prefix
                    x-kubernetes-list-type: map
                  region:
                    description: Region is the AWS Region, such as us-east-1.
                    maxLength: 32
                    pattern: ^[a-z]+(-[a-z]+)+-[0-9]+$
                    type: string
                  roleARN:
                    description: RoleARN is a role to assume.
                    maxLength: 2048
                    pattern: ^arn:[-a-z]+:iam::[0-9]{12}:role/.+$
                    type: string
                  secretAccessKey:
                    description: SecretAccessKey is a static key's secret.
                    properties:
                      key:
                        description: Key within the Secret. White space around its
                          value is ignored.
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]+$
                        type: string
                      name:
                        description: Name of the Secret.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - key
                    - name
                    type: object
                required:
                - region
                type: object
                x-kubernetes-validations:
                - message: accessKeyID and secretAccessKey go together
                  rule: has(self.accessKeyID) == has(self.secretAccessKey)
                - message: externalID needs roleARN
                  rule: '!has(self.externalID) || has(self.roleARN)'
              azure:
                description: Azure is a subscription and region, for cloud gates.
                properties:
                  authorityHost:
                    description: AuthorityHost signs Sluice in, in place of the environment's
                      own.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: must start with https://
                      rule: self.startsWith('https://')
                    - message: must be a URL that starts with http:// or https://
                      rule: self.matches('^https?://[^/]') && isURL(self) && size(url(self).getHostname())
                        > 0
                    - message: must not hold credentials; use auth
                      rule: '!self.matches(''^[a-z]+://[^/]*@'')'
                    - message: must not hold a query or fragment; use queryParams
                      rule: '!self.matches(''[?#]'')'
                  ca:
                    description: CA holds the PEM certificates to trust in place of
                      the system's.
                    properties:
                      key:
                        description: Key within the Secret. White space around its
                          value is ignored.
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]+$
                        type: string
                      name:
                        description: Name of the Secret.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - key
                    - name
                    type: object
                  clientID:
                    description: 'ClientID is that of an application or managed identity.
                      Default: that of the workload identity.'
                    maxLength: 36
                    pattern: ^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$
                    type: string
                  clientSecret:
                    description: ClientSecret is the application's.
                    properties:
                      key:
                        description: Key within the Secret. White space around its
                          value is ignored.
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]+$
                        type: string
                      name:
                        description: Name of the Secret.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - key
                    - name
                    type: object
                  endpoint:
                    description: Endpoint takes the calls to Resource Manager in place
                      of Azure's own.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: must be a URL that starts with http:// or https://
                      rule: self.matches('^https?://[^/]') && isURL(self) && size(url(self).getHostname())
                        > 0
                    - message: must not hold credentials; use auth
                      rule: '!self.matches(''^[a-z]+://[^/]*@'')'
                    - message: must not hold a query or fragment; use queryParams
                      rule: '!self.matches(''[?#]'')'
                  environment:
                    description: Environment is which of Azure's clouds. Default Public.
                    enum:
                    - Public
                    - USGovernment
                    - China
                    type: string
                  region:
                    description: Region is a location, such as eastus2.
                    maxLength: 63
                    pattern: ^[a-z][a-z0-9]*$
                    type: string
                  subscriptionID:
                    description: SubscriptionID is the one that the cluster's VMs
                      are in.
                    maxLength: 36
                    pattern: ^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$
                    type: string
                  tenantID:
                    description: 'TenantID is the directory''s ID or domain. Default:
                      that of the workload identity.'
                    maxLength: 253
                    pattern: ^[-.a-zA-Z0-9]+$
                    type: string
                required:
                - region
                - subscriptionID
                type: object
                x-kubernetes-validations:
                - message: clientSecret needs tenantID and clientID
                  rule: '!has(self.clientSecret) || has(self.tenantID) && has(self.clientID)'
              gcp:
                description: GCP is a project and region, for cloud gates.
                properties:
                  credentials:
                    description: 'Credentials is a service account''s JSON key. Default:
                      the pod''s own identity.'
                    properties:
                      key:
                        description: Key within the Secret. White space around its
                          value is ignored.
                        maxLength: 253
                        pattern: ^[-._a-zA-Z0-9]+$
                        type: string
                      name:
                        description: Name of the Secret.
                        maxLength: 253
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - key
                    - name
                    type: object
                  endpoint:
                    description: Endpoint takes the calls to Compute Engine and Cloud
                      Quotas in place of Google's own.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: must be a URL that starts with http:// or https://
                      rule: self.matches('^https?://[^/]') && isURL(self) && size(url(self).getHostname())
                        > 0
                    - message: must not hold credentials; use auth
                      rule: '!self.matches(''^[a-z]+://[^/]*@'')'
                    - message: must not hold a query or fragment; use queryParams
                      rule: '!self.matches(''[?#]'')'
                  project:
                    description: Project is the project's ID or number.
                    maxLength: 128
                    pattern: ^[a-z0-9][-a-z0-9.:]*$
                    type: string
                  region:
                    description: Region is a region, such as us-central1.
                    maxLength: 63
                    pattern: ^[a-z]+(-[a-z]+)+[0-9]+$
                    type: string
                  spotQuota:
                    description: 'SpotQuota is the quota that Spot VMs use. Default:
                      each preemptible quota that is above 0, else the standard one.'
                    enum:
                    - Preemptible
                    - Standard
                    type: string
                required:
                - project
                - region
                type: object
              http:
                description: HTTP is a server that answers a GET with JSON, for http
                  gates.
                properties:
                  auth:
                    description: Auth sets how requests are authenticated.
                    maxProperties: 1
                    properties:
                      azure:
                        description: Azure gets tokens for Azure Monitor's managed
                          Prometheus.
                        properties:
                          authorityHost:
                            description: AuthorityHost signs Sluice in, in place of
                              the environment's own.
                            maxLength: 2048
                            type: string
                            x-kubernetes-validations:
                            - message: must start with https://
                              rule: self.startsWith('https://')
                            - message: must be a URL that starts with http:// or https://
                              rule: self.matches('^https?://[^/]') && isURL(self)
                                && size(url(self).getHostname()) > 0
                            - message: must not hold credentials; use auth
                              rule: '!self.matches(''^[a-z]+://[^/]*@'')'
                            - message: must not hold a query or fragment; use queryParams
                              rule: '!self.matches(''[?#]'')'
                          clientID:
                            description: 'ClientID is that of an application or managed
                              identity. Default: that of the workload identity.'
                            maxLength: 36
                            pattern: ^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$
                            type: string
                          clientSecret:
                            description: ClientSecret is the application's.
                            properties:
                              key:
                                description: Key within the Secret. White space around
                                  its value is ignored.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          environment:
                            description: Environment is which of Azure's clouds. Default
                              Public.
                            enum:
                            - Public
                            - USGovernment
                            - China
                            type: string
                          tenantID:
                            description: 'TenantID is the directory''s ID or domain.
                              Default: that of the workload identity.'
                            maxLength: 253
                            pattern: ^[-.a-zA-Z0-9]+$
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: clientSecret needs tenantID and clientID
                          rule: '!has(self.clientSecret) || has(self.tenantID) &&
                            has(self.clientID)'
                      basic:
                        description: Basic is HTTP basic authentication.
                        properties:
                          password:
                            description: Password is the user's password.
                            properties:
                              key:
                                description: Key within the Secret. White space around
                                  its value is ignored.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          username:
                            description: Username is the user's name.
                            maxLength: 1024
                            pattern: ^[^:]+$
                            type: string
                        required:
                        - password
                        - username
                        type: object
                      bearerToken:
                        description: BearerToken is sent in the Authorization header.
                        properties:
                          key:
                            description: Key within the Secret. White space around
                              its value is ignored.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: Name of the Secret.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - key
                        - name
                        type: object
                      google:
                        description: Google gets tokens for Google Cloud.
                        properties:
                          credentials:
                            description: 'Credentials is a service account''s JSON
                              key. Default: the pod''s own identity.'
                            properties:
                              key:
                                description: Key within the Secret. White space around
                                  its value is ignored.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                            - key
                            - name
                            type: object
                        type: object
                      oauth2:
                        description: OAuth2 gets tokens by the client credentials
                          grant.
                        properties:
                          clientID:
                            description: ClientID identifies Sluice to the token endpoint.
                            maxLength: 1024
                            minLength: 1
                            type: string
                          clientSecret:
                            description: ClientSecret goes with ClientID.
                            properties:
                              key:
                                description: Key within the Secret. White space around
                                  its value is ignored.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          endpointParams:
                            additionalProperties:
                              type: string
                            description: EndpointParams are further parameters of
                              the token request, such as audience.
                            maxProperties: 32
                            type: object
                          scopes:
                            description: Scopes are the scopes to ask for.
                            items:
                              type: string
                            maxItems: 32
                            type: array
                            x-kubernetes-list-type: atomic
                          tokenURL:
                            description: TokenURL is the token endpoint.
                            maxLength: 2048
                            type: string
                            x-kubernetes-validations:
                            - message: must be a URL that starts with http:// or https://
                              rule: self.matches('^https?://[^/]') && isURL(self)
                                && size(url(self).getHostname()) > 0
                            - message: must not hold credentials; use auth
                              rule: '!self.matches(''^[a-z]+://[^/]*@'')'
                            - message: must not hold a query or fragment; use queryParams
                              rule: '!self.matches(''[?#]'')'
                        required:
                        - clientID
                        - clientSecret
                        - tokenURL
                        type: object
                      sigv4:
                        description: SigV4 signs requests for AWS.
                        properties:
                          accessKeyID:
                            description: AccessKeyID is a static key's ID.
                            properties:
                              key:
                                description: Key within the Secret. White space around
                                  its value is ignored.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          externalID:
                            description: ExternalID is presented when assuming RoleARN.
                            maxLength: 1224
                            type: string
                          region:
                            description: Region is the AWS Region, such as us-east-1.
                            maxLength: 32
                            pattern: ^[a-z]+(-[a-z]+)+-[0-9]+$
                            type: string
                          roleARN:
                            description: RoleARN is a role to assume.
                            maxLength: 2048
                            pattern: ^arn:[-a-z]+:iam::[0-9]{12}:role/.+$
                            type: string
                          secretAccessKey:
                            description: SecretAccessKey is a static key's secret.
                            properties:
                              key:
                                description: Key within the Secret. White space around
                                  its value is ignored.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          service:
                            description: Service is the signing name. Default aps,
                              Amazon Managed Service for Prometheus.
                            maxLength: 63
                            pattern: ^[-a-z0-9]+$
                            type: string
                        required:
                        - region
                        type: object
                        x-kubernetes-validations:
                        - message: accessKeyID and secretAccessKey go together
                          rule: has(self.accessKeyID) == has(self.secretAccessKey)
                        - message: externalID needs roleARN
                          rule: '!has(self.externalID) || has(self.roleARN)'
                    type: object
                  headers:
                    additionalProperties:
                      type: string
                    description: Headers are sent with every request.
                    maxProperties: 32
                    type: object
                  proxyURL:
                    description: 'ProxyURL is a forward proxy. Default: HTTPS_PROXY,
                      HTTP_PROXY and NO_PROXY in Sluice''s environment.'
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: must be a URL that starts with http:// or https://
                      rule: self.matches('^https?://[^/]') && isURL(self) && size(url(self).getHostname())
                        > 0
                    - message: must not hold credentials; use auth
                      rule: '!self.matches(''^[a-z]+://[^/]*@'')'
                    - message: must not hold a query or fragment; use queryParams
                      rule: '!self.matches(''[?#]'')'
                  queryParams:
                    additionalProperties:
                      type: string
                    description: QueryParams are added to every request's URL.
                    maxProperties: 32
                    type: object
                  secretHeaders:
                    additionalProperties:
                      description: SecretKeyRef names one key of a Secret in Sluice's
                        own namespace.
                      properties:
                        key:
                          description: Key within the Secret. White space around its
                            value is ignored.
                          maxLength: 253
                          pattern: ^[-._a-zA-Z0-9]+$
                          type: string
                        name:
                          description: Name of the Secret.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                      - key
                      - name
                      type: object
                    description: SecretHeaders are sent with every request, their
                      values taken from Secrets.
                    maxProperties: 32
                    type: object
                  tls:
                    description: TLS sets whom to trust, and the client certificate.
                    properties:
                      ca:
                        description: CA holds the PEM certificates to trust in place
                          of the system's.
                        properties:
                          key:
                            description: Key within the Secret. White space around
                              its value is ignored.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: Name of the Secret.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - key
                        - name
                        type: object
                      cert:
                        description: Cert is the PEM client certificate.
                        properties:
                          key:
                            description: Key within the Secret. White space around
                              its value is ignored.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: Name of the Secret.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - key
                        - name
                        type: object
                      insecureSkipVerify:
                        description: InsecureSkipVerify accepts any server certificate.
                        type: boolean
                      key:
                        description: Key is the client certificate's PEM private key.
                        properties:
                          key:
                            description: Key within the Secret. White space around
                              its value is ignored.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: Name of the Secret.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - key
                        - name
                        type: object
                      serverName:
                        description: ServerName is the name that the server's certificate
                          must have, if not the URL's host.
                        maxLength: 253
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: cert and key go together
                      rule: has(self.cert) == has(self.key)
                  url:
                    description: URL is the base address, with any path prefix.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: must be a URL that starts with http:// or https://
                      rule: self.matches('^https?://[^/]') && isURL(self) && size(url(self).getHostname())
                        > 0
                    - message: must not hold credentials; use auth
                      rule: '!self.matches(''^[a-z]+://[^/]*@'')'
                    - message: must not hold a query or fragment; use queryParams
                      rule: '!self.matches(''[?#]'')'
                required:
                - url
                type: object
              prometheus:
                description: Prometheus is a server with the Prometheus query API,
                  for promql gates.
                properties:
                  auth:
                    description: Auth sets how requests are authenticated.
                    maxProperties: 1
                    properties:
                      azure:
                        description: Azure gets tokens for Azure Monitor's managed
                          Prometheus.
                        properties:
                          authorityHost:
                            description: AuthorityHost signs Sluice in, in place of
                              the environment's own.
                            maxLength: 2048
                            type: string
                            x-kubernetes-validations:
                            - message: must start with https://
                              rule: self.startsWith('https://')
                            - message: must be a URL that starts with http:// or https://
                              rule: self.matches('^https?://[^/]') && isURL(self)
                                && size(url(self).getHostname()) > 0
                            - message: must not hold credentials; use auth
                              rule: '!self.matches(''^[a-z]+://[^/]*@'')'
                            - message: must not hold a query or fragment; use queryParams
                              rule: '!self.matches(''[?#]'')'
                          clientID:
                            description: 'ClientID is that of an application or managed
                              identity. Default: that of the workload identity.'
                            maxLength: 36
                            pattern: ^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$
                            type: string
                          clientSecret:
                            description: ClientSecret is the application's.
                            properties:
                              key:
                                description: Key within the Secret. White space around
                                  its value is ignored.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          environment:
                            description: Environment is which of Azure's clouds. Default
                              Public.
                            enum:
                            - Public
                            - USGovernment
                            - China
                            type: string
                          tenantID:
                            description: 'TenantID is the directory''s ID or domain.
                              Default: that of the workload identity.'
                            maxLength: 253
                            pattern: ^[-.a-zA-Z0-9]+$
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: clientSecret needs tenantID and clientID
                          rule: '!has(self.clientSecret) || has(self.tenantID) &&
                            has(self.clientID)'
                      basic:
                        description: Basic is HTTP basic authentication.
                        properties:
                          password:
                            description: Password is the user's password.
                            properties:
                              key:
                                description: Key within the Secret. White space around
                                  its value is ignored.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          username:
                            description: Username is the user's name.
                            maxLength: 1024
                            pattern: ^[^:]+$
                            type: string
                        required:
                        - password
                        - username
                        type: object
                      bearerToken:
                        description: BearerToken is sent in the Authorization header.
                        properties:
                          key:
                            description: Key within the Secret. White space around
                              its value is ignored.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: Name of the Secret.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - key
                        - name
                        type: object
                      google:
                        description: Google gets tokens for Google Cloud.
                        properties:
                          credentials:
                            description: 'Credentials is a service account''s JSON
                              key. Default: the pod''s own identity.'
                            properties:
                              key:
                                description: Key within the Secret. White space around
                                  its value is ignored.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                            - key
                            - name
                            type: object
                        type: object
                      oauth2:
                        description: OAuth2 gets tokens by the client credentials
                          grant.
                        properties:
                          clientID:
                            description: ClientID identifies Sluice to the token endpoint.
                            maxLength: 1024
                            minLength: 1
                            type: string
                          clientSecret:
                            description: ClientSecret goes with ClientID.
                            properties:
                              key:
                                description: Key within the Secret. White space around
                                  its value is ignored.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          endpointParams:
                            additionalProperties:
                              type: string
                            description: EndpointParams are further parameters of
                              the token request, such as audience.
                            maxProperties: 32
                            type: object
                          scopes:
                            description: Scopes are the scopes to ask for.
                            items:
                              type: string
                            maxItems: 32
                            type: array
                            x-kubernetes-list-type: atomic
                          tokenURL:
                            description: TokenURL is the token endpoint.
                            maxLength: 2048
                            type: string
                            x-kubernetes-validations:
                            - message: must be a URL that starts with http:// or https://
                              rule: self.matches('^https?://[^/]') && isURL(self)
                                && size(url(self).getHostname()) > 0
                            - message: must not hold credentials; use auth
                              rule: '!self.matches(''^[a-z]+://[^/]*@'')'
                            - message: must not hold a query or fragment; use queryParams
                              rule: '!self.matches(''[?#]'')'
                        required:
                        - clientID
                        - clientSecret
                        - tokenURL
                        type: object
                      sigv4:
                        description: SigV4 signs requests for AWS.
                        properties:
                          accessKeyID:
                            description: AccessKeyID is a static key's ID.
                            properties:
                              key:
                                description: Key within the Secret. White space around
                                  its value is ignored.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          externalID:
                            description: ExternalID is presented when assuming RoleARN.
                            maxLength: 1224
                            type: string
                          region:
                            description: Region is the AWS Region, such as us-east-1.
                            maxLength: 32
                            pattern: ^[a-z]+(-[a-z]+)+-[0-9]+$
                            type: string
                          roleARN:
                            description: RoleARN is a role to assume.
                            maxLength: 2048
                            pattern: ^arn:[-a-z]+:iam::[0-9]{12}:role/.+$
                            type: string
                          secretAccessKey:
                            description: SecretAccessKey is a static key's secret.
                            properties:
                              key:
                                description: Key within the Secret. White space around
                                  its value is ignored.
                                maxLength: 253
                                pattern: ^[-._a-zA-Z0-9]+$
                                type: string
                              name:
                                description: Name of the Secret.
                                maxLength: 253
                                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          service:
                            description: Service is the signing name. Default aps,
                              Amazon Managed Service for Prometheus.
                            maxLength: 63
                            pattern: ^[-a-z0-9]+$
                            type: string
                        required:
                        - region
                        type: object
                        x-kubernetes-validations:
                        - message: accessKeyID and secretAccessKey go together
                          rule: has(self.accessKeyID) == has(self.secretAccessKey)
                        - message: externalID needs roleARN
                          rule: '!has(self.externalID) || has(self.roleARN)'
                    type: object
                  headers:
                    additionalProperties:
                      type: string
                    description: Headers are sent with every request.
                    maxProperties: 32
                    type: object
                  proxyURL:
                    description: 'ProxyURL is a forward proxy. Default: HTTPS_PROXY,
                      HTTP_PROXY and NO_PROXY in Sluice''s environment.'
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: must be a URL that starts with http:// or https://
                      rule: self.matches('^https?://[^/]') && isURL(self) && size(url(self).getHostname())
                        > 0
                    - message: must not hold credentials; use auth
                      rule: '!self.matches(''^[a-z]+://[^/]*@'')'
                    - message: must not hold a query or fragment; use queryParams
                      rule: '!self.matches(''[?#]'')'
                  queryParams:
                    additionalProperties:
                      type: string
                    description: QueryParams are added to every request's URL.
                    maxProperties: 32
                    type: object
                  secretHeaders:
                    additionalProperties:
                      description: SecretKeyRef names one key of a Secret in Sluice's
                        own namespace.
                      properties:
                        key:
                          description: Key within the Secret. White space around its
                            value is ignored.
                          maxLength: 253
                          pattern: ^[-._a-zA-Z0-9]+$
                          type: string
                        name:
                          description: Name of the Secret.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                      - key
                      - name
                      type: object
                    description: SecretHeaders are sent with every request, their
                      values taken from Secrets.
                    maxProperties: 32
                    type: object
                  tls:
                    description: TLS sets whom to trust, and the client certificate.
                    properties:
                      ca:
                        description: CA holds the PEM certificates to trust in place
                          of the system's.
                        properties:
                          key:
                            description: Key within the Secret. White space around
                              its value is ignored.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: Name of the Secret.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - key
                        - name
                        type: object
                      cert:
                        description: Cert is the PEM client certificate.
                        properties:
                          key:
                            description: Key within the Secret. White space around
                              its value is ignored.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: Name of the Secret.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - key
                        - name
                        type: object
                      insecureSkipVerify:
                        description: InsecureSkipVerify accepts any server certificate.
                        type: boolean
                      key:
                        description: Key is the client certificate's PEM private key.
                        properties:
                          key:
                            description: Key within the Secret. White space around
                              its value is ignored.
                            maxLength: 253
                            pattern: ^[-._a-zA-Z0-9]+$
                            type: string
                          name:
                            description: Name of the Secret.
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - key
                        - name
                        type: object
                      serverName:
                        description: ServerName is the name that the server's certificate
                          must have, if not the URL's host.
                        maxLength: 253
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: cert and key go together
                      rule: has(self.cert) == has(self.key)
                  url:
                    description: URL is the base address, with any path prefix.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: must be a URL that starts with http:// or https://
                      rule: self.matches('^https?://[^/]') && isURL(self) && size(url(self).getHostname())
                        > 0
                    - message: must not hold credentials; use auth
                      rule: '!self.matches(''^[a-z]+://[^/]*@'')'
                    - message: must not hold a query or fragment; use queryParams
                      rule: '!self.matches(''[?#]'')'
                required:
                - url
                type: object
              timeout:
                description: Timeout bounds each read. Default 10s, for aws and gcp
                  30s, and for azure 1m.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be more than zero
                  rule: self.matches('[1-9]')
                - message: must be a duration such as 90s, 1h30m or 1d
                  rule: self.matches('^(0|([0-9]+([.][0-9]+)?(ns|us|ms|s|m|h))+|([0-9]+y)?([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?)$')
                    && size(self) > 0
            type: object
            x-kubernetes-validations:
            - message: needs exactly one of prometheus, aws, gcp, azure, http
              rule: '[has(self.prometheus), has(self.aws), has(self.gcp), has(self.azure),
                has(self.http)].exists_one(x, x)'
          status:
            description: GateProviderStatus says whether the provider can be used.
            properties:
              checks:
                description: Checks are the AdmissionChecks whose policies read from
                  the provider.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              conditions:
                description: Conditions holds Ready.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              type:
                description: Type is the kind of backend.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
