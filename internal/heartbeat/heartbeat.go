// Package heartbeat names the Leases, in Sluice's namespace, by which anyone can tell whether it is deciding.
package heartbeat

import "time"

const (
	// LeaderLease is held by the replica that leads.
	LeaderLease = "sluice"
	// PassesLease is renewed only while the leader makes passes.
	PassesLease = "sluice-passes"

	// Period is the time between its renewals, and Patience how old it may be. That allows for a clean change of leader.
	Period   = 4 * time.Second
	Patience = 15 * time.Second
)
