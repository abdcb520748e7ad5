// Package cloud is the cloud gate: it turns pods into Nodes and Nodes into quota, the same way for every vendor.
//
// Adding a Workload's demand to the cloud's usage would both admit too much, since launches show late, and deadlock,
// since idle Nodes use quota. So the gate packs every granted pod that is not on a Node yet into the room that Nodes
// have, and charges only the Nodes that must be added, and those that the cloud's last answer missed.
//
// Five words are used throughout:
//
//   - A shape is pods that are interchangeable: of one size, and asking the same of a Node.
//   - A pool is machines of one type, bought one way, with what each costs in quota.
//   - A fit is how one shape packs into one pool. A shape has a fit for each pool that could run it.
//   - A survey joins one reading of the cloud with the cluster's Nodes, and keeps all that is worked out from the two.
//   - A plan is the machines that some waiting pods need. A verdict compares the plans with and without a Workload.
//
// Each vendor's folder has its calls, labels and estimates, and translates them into package account.
package cloud
