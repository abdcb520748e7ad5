package policy

import kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

// Checks maps each AdmissionCheck that Sluice serves to its policy.
type Checks map[kueue.AdmissionCheckReference]*Policy
