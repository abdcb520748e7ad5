// Package heartbeat names the Leases, in Sluice's namespace, by which anyone can tell whether it is deciding.
package heartbeat

import "time"

const (
	// LeaderLease is held by the replica that leads.
	LeaderLease = "sluice"
	// PassesLease is renewed only while the leader makes passes.
	PassesLease = "sluice-passes"

	// Period is the time between its renewals.
	Period = 4 * time.Second
	// Patience is how old it may be. That allows for a clean change of leader.
	Patience = 15 * time.Second
)
